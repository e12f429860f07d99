# spanfold with Kafka, ClickHouse and Grafana on one machine. In this folder:
#   for name in $(sed -n 's/=$//p' .env.example); do echo "$name=$(openssl rand -hex 32)"; done > .env
#   docker compose up -d
# Ports are published on loopback only.
name: spanfold

services:
  spanfold:
    build: { context: .., target: slim }
    command: [start, --config, config/cluster.yaml]
    environment:
      SPANFOLD_REDACTION_KEY: ${SPANFOLD_REDACTION_KEY:?set it in .env}
      SPANFOLD_INGEST_KEYS: ${SPANFOLD_INGEST_KEYS:?set it in .env}
      SPANFOLD_READ_KEYS: ${SPANFOLD_READ_KEYS:?set it in .env}
      SPANFOLD_CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env}
      SPANFOLD_CLICKHOUSE_READER_USER: spanfold_reader
      SPANFOLD_CLICKHOUSE_READER_PASSWORD: ${CLICKHOUSE_READER_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:4317:4317", "127.0.0.1:4318:4318", "127.0.0.1:4319:4319"]
    depends_on:
      kafka: { condition: service_healthy }
      clickhouse: { condition: service_healthy }
    restart: unless-stopped

  kafka:
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/9092"]
      interval: 5s
      retries: 24
    restart: unless-stopped

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_USER: spanfold
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it in .env}
      CLICKHOUSE_READER_PASSWORD: ${CLICKHOUSE_READER_PASSWORD:?set it in .env}
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./clickhouse/reader.xml:/etc/clickhouse-server/users.d/reader.xml:ro
    ulimits: { nofile: 262144 }
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8123/ping"]
      interval: 5s
      retries: 24
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.3.0
    environment:
      GF_PLUGINS_PREINSTALL_SYNC: grafana-clickhouse-datasource
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      CLICKHOUSE_HOST: clickhouse
      CLICKHOUSE_NATIVE_PORT: 9000
      CLICKHOUSE_USER: spanfold_reader
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_READER_PASSWORD:?set it in .env}
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/var/lib/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      spanfold: { condition: service_healthy }
    restart: unless-stopped

volumes:
  kafka:
  clickhouse:
  grafana:
