# Redis, PostgreSQL, two nodes and nginx. In this folder:
#   docker compose up --detach --build --wait
# Then open http://localhost:8080/hotcold/.
name: hotcold

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    HOTCOLD_REDIS: redis://redis:6379
    HOTCOLD_ARCHIVE: postgresql://hotcold@postgres/hotcold
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  networks: [front, store]
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536

services:
  node1: *node
  node2: *node

  # It has no password, so it is on a network that only the nodes share, and publishes no port.
  redis:
    image: redis:7.4-alpine
    command: redis-server --appendonly yes --appendfsync always --maxmemory-policy noeviction --save ""
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      retries: 60
    volumes: ["games:/data"]
    networks: [store]
    restart: unless-stopped

  # The archive. Like Redis it has no password, and only the nodes can reach it.
  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: hotcold
      POSTGRES_HOST_AUTH_METHOD: trust
    healthcheck:
      # Over TCP, which the image opens only once it has made the database.
      test: pg_isready --host 127.0.0.1 --username hotcold
      interval: 2s
      retries: 60
    volumes: ["archive:/var/lib/postgresql/data"]
    networks: [store]
    restart: unless-stopped

  proxy:
    image: nginx:1.28-alpine
    ports: ["8080:8080"]
    volumes:
      - ./nginx/nginx.conf:/etc/nginx/nginx.conf:ro
      - ./nginx/conf.d:/etc/nginx/conf.d:ro
    depends_on:
      node1:
        condition: service_healthy
      node2:
        condition: service_healthy
    networks: [front]
    restart: unless-stopped
    # The image's own signal waits for every socket to close, and a player's never does.
    stop_signal: SIGTERM
    ulimits:
      nofile: 65536

networks:
  front:
  store:
    internal: true

volumes:
  games:
  archive:
