# One node, Caddy and a nightly backup. docs/online.md has the commands.
name: hotcold-online

x-hotcold: &hotcold
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  # The socket of the node's private Redis is in /tmp, and the backup reads the games through it.
  volumes: ["games:/data", "sockets:/tmp", "backups:/backups"]
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  node:
    <<: *hotcold
    ulimits:
      nofile: 65536

  backup:
    <<: *hotcold
    # At 03:00 UTC, which is 10,800 seconds into the day. Each weekday has its file.
    entrypoint:
      - sh
      - -c
      - while sleep $$((86400 - ($$(date +%s) - 10800) % 86400)); do hotcold admin dump "/backups/$$(date +%a).jsonl"; done
    healthcheck:
      test: ["CMD", "true"]
    depends_on:
      node:
        condition: service_healthy
    network_mode: none

  caddy:
    image: caddy:2.10-alpine
    environment:
      DOMAIN: ${DOMAIN:?put DOMAIN=your.domain in the file .env}
      NODE: node:8765
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    restart: unless-stopped
    ulimits:
      nofile: 65536

volumes:
  games:
  sockets:
  backups:
  certificates:
