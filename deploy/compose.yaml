# Everything on one machine, with the sandbox provider. Never for a real shop. Run dev/make-secrets first.
name: orderly

x-locked-down: &locked-down
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  restart: unless-stopped

x-orderly: &orderly
  <<: *locked-down
  image: orderly:dev
  pull_policy: never

x-server: &server
  <<: *locked-down
  image: orderly-servers:dev
  pull_policy: never

x-service: &service
  <<: *orderly
  environment:
    ORDERLY_LISTEN: ":8080"
    ORDERLY_ADMIN_LISTEN: ":8081"
    ORDERLY_CALLBACK_LISTEN: ":8082"
  depends_on:
    migrate: {condition: service_completed_successfully}
    nats: {condition: service_started}

services:
  gateway:
    <<: *service
    command: [orderly-gateway]
    env_file: [dev/secrets/broker.env, dev/secrets/gateway-database.env, dev/secrets/buyer-tokens.env]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]

  order:
    <<: *service
    command: [orderly-order]
    env_file: [dev/secrets/broker.env, dev/secrets/order-database.env]

  inventory:
    <<: *service
    command: [orderly-inventory]
    env_file: [dev/secrets/broker.env, dev/secrets/inventory-database.env]

  payment-callback:
    <<: *service
    command: [orderly-payment-callback]
    env_file: [dev/secrets/broker.env, dev/secrets/payment-database.env, dev/secrets/providers.env]

  timeout:
    <<: *service
    command: [orderly-timeout]
    env_file: [dev/secrets/broker.env, dev/secrets/timeout-database.env]

  migrate:
    <<: *orderly
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [orderly, migrate]
    restart: "no"
    env_file:
      - dev/secrets/admin-database.env
      - dev/secrets/gateway-database.env
      - dev/secrets/order-database.env
      - dev/secrets/inventory-database.env
      - dev/secrets/payment-database.env
      - dev/secrets/timeout-database.env
    depends_on:
      postgres: {condition: service_healthy}

  sandbox:
    <<: *orderly
    command: [orderly-sandbox]
    env_file: [dev/secrets/sandbox.env]
    environment:
      ORDERLY_SANDBOX_LISTEN: ":8090"
      ORDERLY_SANDBOX_URL: http://127.0.0.1:8090
      ORDERLY_SANDBOX_DIR: /data
      ORDERLY_SANDBOX_CALLBACK_URL: http://payment-callback:8082/callbacks/sandbox
    ports: ["127.0.0.1:8090:8090"]
    volumes: [sandbox:/data]

  postgres:
    <<: *server
    build: {context: .., dockerfile: deploy/Dockerfile, target: servers}
    command: [start-postgres]
    stop_signal: SIGINT # on SIGTERM it would wait for its clients to leave
    env_file: [dev/secrets/postgres.env]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 2s
      retries: 60
    volumes: [postgres:/data]

  nats:
    <<: *server
    command: [nats-server, --config, /etc/orderly/nats.conf]
    env_file: [dev/secrets/nats.env]
    volumes: [nats:/data]

volumes:
  sandbox:
  postgres:
  nats:
