# The team set-up: Temporal on PostgreSQL, its UI, the web app, and as many workers as you like.
#   docker compose up --detach --scale worker=3
# See docs/operations.md. Needs Compose 2.24 or newer.
name: masthead

x-password: &password ${POSTGRES_PASSWORD:?Set it in .env, to letters and digits of your own}

services:
  postgres:
    image: pgvector/pgvector:0.8.6-pg18
    command: ["postgres", "--max_connections=300", "--jit=off"]
    environment:
      POSTGRES_USER: masthead
      POSTGRES_PASSWORD: *password
      POSTGRES_DB: masthead
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 1gb
    restart: unless-stopped
    healthcheck:
      # By TCP, because the image's first, temporary server listens on its socket only.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=masthead"]
      interval: 3s
      retries: 40

  temporal-schema:
    image: temporalio/admin-tools:1.32.0
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      SQL_PASSWORD: *password
    entrypoint: ["/bin/sh", "-euc"]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u masthead --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.32.0
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: masthead
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs:
      - {source: temporal, target: /etc/temporal/dynamic.yaml}
    ports: ["127.0.0.1:7233:7233"]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "nc", "-z", "127.0.0.1", "7233"]
      interval: 3s
      retries: 40

  temporal-namespace:
    image: temporalio/admin-tools:1.32.0
    depends_on:
      temporal: {condition: service_healthy}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
    entrypoint: ["/bin/sh", "-euc"]
    command:
      # The server opens its port before it serves, and learns of a new namespace seconds later.
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe -n "$$TEMPORAL_NAMESPACE" >/dev/null 2>&1 ||
            temporal operator namespace create -n "$$TEMPORAL_NAMESPACE" --retention 90d || true
          temporal operator search-attribute create \
            --name MastheadProject --type Keyword --name MastheadState --type Keyword && exit 0
          sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.54.1
    depends_on:
      temporal: {condition: service_healthy}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/"]
      interval: 10s
      retries: 12

  # Workers keep no files: documents and reports travel through PostgreSQL.
  worker: &masthead
    build: .
    init: true
    depends_on:
      postgres: {condition: service_healthy}
      temporal-namespace: {condition: service_completed_successfully}
    env_file:
      - {path: .env, required: false}
    # The image links to /settings/masthead.toml. The folder is mounted since the file is optional.
    volumes: [".:/settings:ro"]
    # A model server on the host is reached by this name, which Docker on Linux lacks by default.
    extra_hosts: ["host.docker.internal:host-gateway"]
    # These win over .env, whose addresses and folders are the host's.
    environment: &addresses
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
      DATABASE_URL: postgresql://masthead:${POSTGRES_PASSWORD}@postgres:5432/masthead
      MASTHEAD_HOME: /home/masthead/data
      MASTHEAD_CACHE: /home/masthead/cache
      MASTHEAD_CONTROL_SOCKET: /home/masthead/worker.sock
      OLLAMA_BASE_URL: ${OLLAMA_BASE_URL:-http://host.docker.internal:11434}
    restart: unless-stopped
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import socket; socket.socket(socket.AF_UNIX).connect("/home/masthead/worker.sock")
      interval: 10s
      start_period: 60s

  # It keeps no state. Without MASTHEAD_TOKEN in .env, its log has a link with a new token.
  web:
    <<: *masthead
    command: ["masthead", "serve", "--host", "0.0.0.0"]
    depends_on:
      worker: {condition: service_healthy}
    environment:
      <<: *addresses
      MASTHEAD_UI_URL: ${MASTHEAD_UI_URL:-http://127.0.0.1:8233}
      MASTHEAD_SERVE_URL: ${MASTHEAD_SERVE_URL:-http://127.0.0.1:${MASTHEAD_PORT:-8400}}
    ports: ["127.0.0.1:${MASTHEAD_PORT:-8400}:8400"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8400/healthz")
      interval: 10s
      start_period: 60s

configs:
  temporal:
    content: |
      history.transferProcessorMaxPollRPS: [{value: 1000}]
      system.enableActivityEagerExecution: [{value: true}]

volumes:
  postgres:
