# Three NATS servers and two referees. In this folder:
#   ./make-secrets
#   docker compose --env-file secrets/passwords.env up --detach --build
name: littletown

x-confined: &confined
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  group_add: ["${SECRETS_GROUP:?run make-secrets and pass --env-file secrets/passwords.env}"]

x-nats: &nats
  <<: *confined
  image: nats:2.15-alpine
  command: [nats-server, --config, /etc/littletown/nats/cluster.conf]
  # Lame duck mode: the server hands over the streams that it leads, and then its clients.
  stop_signal: SIGUSR2
  stop_grace_period: 45s
  configs:
    - {source: server, target: /etc/littletown/nats/server.conf}
    - {source: cluster, target: /etc/littletown/nats/cluster.conf}
    - {source: player, target: /etc/littletown/nats/player.conf}
  secrets:
    - {source: players, target: /etc/littletown/secrets/players.conf}
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
    interval: 5s
    timeout: 4s
    start_period: 60s

x-nats-environment: &nats-environment
  NATS_LISTEN: 0.0.0.0:4222
  NATS_CLUSTER_LISTEN: 0.0.0.0:6222
  NATS_MONITOR: 127.0.0.1:8222
  NATS_STORE: /data
  NATS_REFEREE_PASSWORD: ${NATS_REFEREE_PASSWORD:?}
  NATS_SYSTEM_PASSWORD: ${NATS_SYSTEM_PASSWORD:?}
  NATS_ROUTE_PASSWORD: ${NATS_ROUTE_PASSWORD:?}
  NATS_ROUTES: >-
    ["nats://route:${NATS_ROUTE_PASSWORD:?}@nats1:6222",
    "nats://route:${NATS_ROUTE_PASSWORD:?}@nats2:6222",
    "nats://route:${NATS_ROUTE_PASSWORD:?}@nats3:6222"]

x-referee: &referee
  <<: *confined
  build: {context: .., dockerfile: deploy/Dockerfile}
  environment:
    LITTLETOWN_NATS_URL: nats://nats1:4222,nats://nats2:4222,nats://nats3:4222
    LITTLETOWN_NATS_USER: referee
    LITTLETOWN_NATS_PASSWORD: ${NATS_REFEREE_PASSWORD:?}
    LITTLETOWN_NATS_REPLICAS: "3"
    LITTLETOWN_OPERATOR_TOKEN: ${LITTLETOWN_OPERATOR_TOKEN:?}
    LITTLETOWN_KEY_FILE: /run/secrets/referee.key
    LITTLETOWN_WORKERS: ${LITTLETOWN_WORKERS:-1}
    # Rate limits go by the address that a proxy reports. One on the host comes from Docker's gateway.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-172.16.0.0/12,192.168.0.0/16}
  stop_grace_period: 30s
  secrets:
    - {source: key, target: referee.key}
  tmpfs: [/tmp]
  depends_on:
    nats1: {condition: service_healthy}
    nats2: {condition: service_healthy}
    nats3: {condition: service_healthy}

# Nothing here speaks TLS, so every port is published on loopback only.
services:
  nats1:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats1}
    volumes: ["nats1:/data"]
    ports: ["127.0.0.1:4222:4222"]
  nats2:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats2}
    volumes: ["nats2:/data"]
    ports: ["127.0.0.1:4223:4222"]
  nats3:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats3}
    volumes: ["nats3:/data"]
    ports: ["127.0.0.1:4224:4222"]
  referee1:
    <<: *referee
    ports: ["127.0.0.1:8001:8000"]
    volumes: ["referee1:/data"]
  referee2:
    <<: *referee
    ports: ["127.0.0.1:8002:8000"]
    volumes: ["referee2:/data"]

configs:
  server: {file: nats/server.conf}
  cluster: {file: nats/cluster.conf}
  player: {file: nats/player.conf}

secrets:
  key: {file: secrets/referee.key}
  players: {file: secrets/players.conf}

volumes:
  nats1:
  nats2:
  nats3:
  referee1:
  referee2:
