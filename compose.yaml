# Tagloom on one machine, with PostgreSQL and Redis. See docs/deployment.md.
# Settings go in a file named .env beside this one.

x-tagloom: &tagloom
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://tagloom:${POSTGRES_PASSWORD}@postgres/tagloom
    REDIS_URL: redis://redis
    # The proxy arrives from one of Docker's networks. This is safe while the port is on loopback.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *tagloom
    command: serve --host 0.0.0.0 --no-worker
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 60s

  worker:
    <<: *tagloom
    command: worker

  postgres:
    image: postgres:15
    shm_size: 256mb  # parallel queries outgrow Docker's 64 MB
    restart: unless-stopped
    environment:
      POSTGRES_USER: tagloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a password of letters and digits in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tagloom
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: redis-server --save ""

volumes:
  data:
  postgres:
