# The hub on a server, behind Caddy for TLS. docs/cloud.md says how to start it.
name: deskhand

services:
  hub:
    build:
      context: ..
      dockerfile: src/deskhand/computers/image/Containerfile
      target: hub
    command: [serve]
    init: true
    restart: unless-stopped
    # Each step's record names it, and a container's own name changes with every upgrade.
    hostname: hub
    environment:
      DESKHAND_REMOTE_URL: https://${DOMAIN:?Set DOMAIN in deploy/.env to this server's name}
      DESKHAND_REMOTE_LISTEN: 0.0.0.0:7432
      DESKHAND_REMOTE_PROXIES: ${SUBNET:-172.30.74}.2
      TZ: ${TZ:-UTC}
    volumes:
      - home:/home/deskhand
    mem_limit: ${MEMORY:-4g}
    pids_limit: 4096
    cap_drop: [ALL]
    # The last four let the sandbox be built inside.
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
      - label=disable
    networks:
      default:
        ipv4_address: ${SUBNET:-172.30.74}.3

  tls:
    image: docker.io/library/caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro,z
      - certificates:/data
    networks:
      default:
        ipv4_address: ${SUBNET:-172.30.74}.2

networks:
  default:
    ipam:
      config:
        - subnet: ${SUBNET:-172.30.74}.0/24

volumes:
  home:
  certificates:
