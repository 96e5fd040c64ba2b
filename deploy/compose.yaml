# Redis, two nodes and nginx. In this folder:
#   docker compose up --detach --build --wait
# Then open http://localhost:8080/hotcold/.
name: hotcold

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    HOTCOLD_REDIS: redis://redis:6379
  depends_on:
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
