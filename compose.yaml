# One Doorstep node with its two stores. Only the node's port is published, and only to this host.
name: doorstep

services:
  doorstep:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      DOORSTEP_DATABASE_URL: postgresql://doorstep@postgres/doorstep
      # Outside the URL, so that the password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:-doorstep}
      DOORSTEP_REDIS_URL: redis://redis
      # Passed on only when they are set.
      DOORSTEP_OPERATOR_TOKEN:
      DOORSTEP_TRUSTED_PROXIES:
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: doorstep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-doorstep}
    volumes:
      # From version 18 the image keeps its data in a subfolder of this one.
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP: while the image initialises, a temporary server answers on the Unix socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "doorstep"]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    # PostgreSQL holds everything that must last.
    command: ["redis-server", "--save", ""]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
      retries: 30

volumes:
  postgres:
