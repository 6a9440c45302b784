# One server, watched. Start it with: GRAFANA_PASSWORD=... docker compose up --build
name: harmonium

include: [monitoring.yaml]

services:
  harmonium:
    build: ..
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 15s
    restart: unless-stopped
    environment:
      # The port is published on loopback alone. For other hosts, start from compose-replicas.yaml.
      HARMONIUM_ALLOW_UNAUTHENTICATED: "true"
    ports: ["127.0.0.1:50051:50051"]
    volumes: ["data:/data"]

volumes:
  data:
