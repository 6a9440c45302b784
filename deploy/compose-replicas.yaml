# Three replicas on PostgreSQL, behind a proxy that balances each call. Start it with:
#   GRAFANA_PASSWORD=... POSTGRES_PASSWORD=... docker compose -f compose-replicas.yaml up --build
name: harmonium-replicas

include: [monitoring.yaml]

services:
  harmonium:
    build: ..
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 15s
    restart: unless-stopped
    deploy:
      replicas: 3
      resources:
        limits: { cpus: "2", memory: 2g }
    environment:
      # The proxy's port is published on loopback alone. Set HARMONIUM_TOKENS before you widen that.
      HARMONIUM_ALLOW_UNAUTHENTICATED: "true"
      HARMONIUM_TRUST_PROXY: address
      HARMONIUM_STORE: postgresql://harmonium@postgres/harmonium?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: harmonium
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=harmonium]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

  proxy:
    image: nginx:stable-alpine
    ports: ["127.0.0.1:50051:50051"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on:
      harmonium: { condition: service_healthy }
    restart: unless-stopped

volumes:
  postgres:
