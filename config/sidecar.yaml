# A receiver beside one app. It redacts spans and writes them to Kafka, and needs no ClickHouse:
#   spanfold start --role receiver --config config/sidecar.yaml
# Set in the environment:
#   SPANFOLD_REDACTION_KEY   the same secret on every receiver (openssl rand -hex 32)

kafka:
  brokers: [kafka:9092]
  # With TLS and SASL (the password goes in SPANFOLD_KAFKA_SASL_PASSWORD):
  # tls: true
  # sasl:
  #   mechanism: scram-sha-512
  #   username: spanfold
# Only the app can reach these, so they need no key.
grpc:
  listen: 127.0.0.1:4317
http:
  listen: 127.0.0.1:4318

# In this role the port serves only /healthz, /readyz and /metrics, for probes and Prometheus.
web:
  listen: 0.0.0.0:4319

# A sidecar has little memory. With more than this waiting for Kafka, the app is told to try again later.
limits:
  request_bytes: 16777216
  pending_bytes: 16777216

# Redaction happens here, so its settings belong in this file.
# redaction:
#   kinds_off: [ip]
#   patterns:
#     employee: '\bEMP-\d{6}\b'
