# The parts as separate services. docs/operations.md lists the secrets that go in .env.
x-environment: &environment
  DATABASE_URL: postgres://kithbase_app:${APP_PASSWORD:?}@postgres/kithbase
  CELERY_BROKER_URL: redis://redis:6379/0
  KITHBASE_SECRET_KEY: ${KITHBASE_SECRET_KEY:?}
  KITHBASE_ENCRYPTION_KEY: ${KITHBASE_ENCRYPTION_KEY:?}

x-kithbase: &kithbase
  build: .
  restart: unless-stopped
  environment: *environment
  volumes: [files:/data]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # A failed statement would put personal text in the log.
    command: postgres -c log_min_error_statement=panic -c log_error_verbosity=terse -c jit=off
    # Parallel index builds need more shared memory than Docker's 64 MB.
    shm_size: 1g
    environment:
      POSTGRES_DB: kithbase
      POSTGRES_USER: kithbase_owner
      POSTGRES_PASSWORD: ${OWNER_PASSWORD:?}
    configs:
      - { source: app_role, target: /docker-entrypoint-initdb.d/app-role.sql }
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username kithbase_owner
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped

  # The only service that holds the owner's password. Run reindex and backup through it too.
  migrate:
    <<: *kithbase
    restart: "no"
    command: kithbase migrate
    environment:
      <<: *environment
      KITHBASE_ADMIN_DATABASE_URL: postgres://kithbase_owner:${OWNER_PASSWORD:?}@postgres/kithbase
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *kithbase
    command: kithbase web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]

  worker:
    <<: *kithbase
    command: kithbase worker --queue live

  bulk-worker:
    <<: *kithbase
    command: kithbase worker --queue bulk --threads 1

  scheduler:
    <<: *kithbase
    command: kithbase scheduler

configs:
  app_role:
    content: CREATE ROLE kithbase_app LOGIN PASSWORD '${APP_PASSWORD:?}';

volumes:
  postgres:
  files:
