# A whole site: `deploy/start study.example.org`. docs/deploying.md explains it.

x-service: &service
  restart: unless-stopped
  logging: {driver: local}  # which rotates them

x-image: &image
  build:
    context: .
    args:
      EXTRAS: ${RELYLAB_EXTRAS:-}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-relylab: &relylab
  <<: [*service, *image]
  init: true
  networks: [front, back]
  volumes:
    - data:/data
    - backups:/backups
    - secrets:/secrets:ro
  environment:
    RELYLAB_URL: https://${RELYLAB_DOMAIN:-localhost}
    RELYLAB_HOME: /data
    # Docker's own networks. Only Caddy is published, and it replaces what a visitor claims.
    RELYLAB_PROXIES: 127.0.0.1 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fd00::/8
    DATABASE_URL: postgres://relylab@postgres:5432/relylab
    PGPASSFILE: /secrets/pgpass
    REDIS_URL: redis://redis:6379/0
    RELYLAB_LOG_FORMAT: ${RELYLAB_LOG_FORMAT:-json}
    RELYLAB_BACKUP_DIR: /backups
    RELYLAB_BACKUP_EVERY_HOURS: ${RELYLAB_BACKUP_EVERY_HOURS:-6}
    RELYLAB_BACKUP_KEEP_DAYS: ${RELYLAB_BACKUP_KEEP_DAYS:-14}
    # Passed on only if .env sets them.
    RELYLAB_HSTS_DAYS:
    RELYLAB_LOG_LEVEL:
    RELYLAB_METRICS_TOKEN:
    RELYLAB_REQUIRE_TWO_FACTOR:
    RELYLAB_SECRET_KEY:
    RELYLAB_SONA_ORIGINS:

services:
  # Runs once, before PostgreSQL. Django's key makes itself, in /data.
  secrets:
    <<: *image
    command: [python, -m, config.database_password, /secrets]
    network_mode: none
    volumes:
      - secrets:/secrets

  web:
    <<: *relylab
    command: [relylab, serve, --host, 0.0.0.0, --port, "8000", --no-admin]
    stop_grace_period: 20s  # it takes up to 10 to finish its requests
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          from http.client import HTTPConnection
          web = HTTPConnection("127.0.0.1:8000")
          web.request("GET", "/healthz")
          raise SystemExit(web.getresponse().status != 200)
      interval: 10s
      timeout: 10s
      start_period: 10m  # for a long migration

  worker:
    <<: *relylab
    command: [celery, --quiet, -A, config.celery, worker, --concurrency, "2"]
    depends_on: &migrated  # web answers only once it has migrated the database
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD-SHELL, 'celery --broker "$$REDIS_URL" inspect ping --timeout 5 -d "celery@$$(hostname)"']
      interval: 1m
      timeout: 30s
      start_period: 2m

  beat:
    <<: *relylab
    command: [celery, --quiet, -A, config.celery, beat, --schedule, /tmp/beat]
    depends_on: *migrated
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import os, redis
          raise SystemExit(not redis.from_url(os.environ["REDIS_URL"]).exists("relylab.beat"))
      interval: 30s
      start_period: 2m

  postgres:
    <<: *service
    image: postgres:17
    command:
      - postgres
      - --max_connections=200
      # A failed statement, and an error's details, can hold tokens and recruiters' IDs.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: relylab
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
    networks: [back]
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    shm_size: 256m
    stop_grace_period: 1m
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      # Over TCP, which stays shut while the image first sets the database up.
      test: [CMD, pg_isready, --dbname, "postgres://relylab@127.0.0.1:5432/relylab"]
      interval: 5s
      start_period: 2m

  redis:
    <<: *service
    image: redis:7-alpine
    command: [redis-server, --save, ""]  # it holds the only copy of nothing
    networks: [back]
    tmpfs: [/data]
    healthcheck:
      test: [CMD, redis-cli, -u, "redis://127.0.0.1:6379", ping]
      interval: 10s

  caddy:
    <<: *service
    image: caddy:2
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      RELYLAB_DOMAIN: ${RELYLAB_DOMAIN:-localhost}
      RELYLAB_WEB: web:8000
    ports: ["80:80", "443:443", "443:443/udp"]
    networks: [front]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro,z
      - certificates:/data
    healthcheck:
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:2020"]
      interval: 10s

networks:
  front:
  back:
    internal: true

volumes:
  backups:
  certificates:
  data:
  database:
  secrets:
