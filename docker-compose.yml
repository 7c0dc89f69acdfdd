# docker compose up, then open http://localhost:3000, or the address in `docker compose logs web`.
# See docs/compose.md.
name: altext

x-environment: &environment
  ALTEXT_BUS: kafka://kafka:19092
  ALTEXT_PROJECT: ${PROJECT:-altext}
  # Only the other containers can reach this port; it is not published.
  ALTEXT_METRICS_HOST: 0.0.0.0
  ALTEXT_METRICS_PORT: "9100"

x-service: &service
  build:
    context: .
    dockerfile: services/Dockerfile
  init: true
  stop_grace_period: 30s
  restart: unless-stopped
  environment: *environment
  depends_on:
    kafka:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - |
        import os, urllib.request
        address = "http://127.0.0.1:" + os.environ["ALTEXT_METRICS_PORT"] + "/readyz"
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address)
    interval: 5s
    timeout: 5s
    retries: 6
    start_period: 15m

services:
  kafka:
    image: apache/kafka:4.3.1
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    # Any one KAFKA_ variable discards the image's whole default configuration, so this list is complete.
    environment:
      CLUSTER_ID: YWx0ZXh0LWNvbXBvc2UtMQ
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      retries: 6
      start_period: 1m

  producer:
    <<: *service
    command: [produce, "${SOURCE:-imdb}", --rate, "${RATE:-25}"]
    # It exits when its source ends.
    restart: on-failure:3
    working_dir: /data
    volumes:
      - ./data:/data:ro
    depends_on:
      learner:
        condition: service_healthy

  # --scale learner=3 shares the partitions among three.
  learner:
    <<: *service
    command: [learn]
    environment:
      <<: *environment
      ALTEXT_BUDGET: ${BUDGET:-0.1}
      ALTEXT_CLASSES: ${CLASSES:-}
    volumes:
      - models:/cache

  oracle:
    <<: *service
    command: [oracle]

  # --scale oracle=0 leaves the queries to people.
  web:
    <<: *service
    command: [web]
    environment:
      <<: *environment
      # The other containers can reach it too, so it needs a token. Without one here, it makes one and logs it.
      ALTEXT_HOST: 0.0.0.0
      ALTEXT_PORT: "8765"
      ALTEXT_TOKEN: ${TOKEN:-}
    ports:
      - 127.0.0.1:8765:8765
    volumes:
      - models:/cache

  # docker compose --profile pool up, or at any time: docker compose run --rm pool
  pool:
    <<: *service
    profiles: [pool]
    command: [pool, --batch, "${POOL_BATCH:-100}", --rounds, "${POOL_ROUNDS:-1}", --exit-when-idle, "600"]
    restart: "no"
    healthcheck:
      disable: true
    volumes:
      - models:/cache
    depends_on:
      producer:
        condition: service_healthy

  prometheus:
    image: prom/prometheus:v3.13.1
    restart: unless-stopped
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./configs/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]
      interval: 5s
      retries: 12

  grafana:
    image: grafana/grafana:13.1.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./configs/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./configs/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    # Anyone on this machine may look, and there is no account with a default password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/altext.json
    depends_on:
      prometheus:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
      interval: 5s
      retries: 12
      start_period: 1m

volumes:
  kafka:
  models:
  prometheus:
  grafana:
