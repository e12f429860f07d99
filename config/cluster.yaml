# Any role, with Kafka and a ClickHouse of your own:
#   spanfold start --role processor --config config/cluster.yaml
# Set in the environment:
#   SPANFOLD_CLICKHOUSE_PASSWORD   processor and web
#   SPANFOLD_READ_KEYS             web: keys for the pages and /mcp, separated by commas
#   SPANFOLD_INGEST_KEYS           receiver: keys that senders show
#   SPANFOLD_REDACTION_KEY         receiver: the same secret on every one (openssl rand -hex 32)

kafka:
  brokers: [kafka:9092]
  # Used when the topic is created. No more processors than this can share the work.
  partitions: 12

clickhouse:
  url: http://clickhouse:8123
  user: spanfold
  # For replicated tables, name the cluster:
  # cluster: default

retention: 90d

grpc:
  listen: 0.0.0.0:4317
http:
  listen: 0.0.0.0:4318
web:
  listen: 0.0.0.0:4319

# Processors send the redacted spans on. If a target needs a secret header, give all targets as JSON in
# SPANFOLD_FORWARDING_TARGETS instead.
# forwarding:
#   targets:
#     tempo:
#       url: http://tempo:4317
