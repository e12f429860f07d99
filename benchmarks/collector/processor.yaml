# The tier that reads Kafka and inserts into the exporter's default schema, batched as its README advises.
receivers:
  kafka:
    brokers: ["${env:KAFKA_BROKER}"]
    initial_offset: earliest

exporters:
  clickhouse:
    endpoint: tcp://${env:CLICKHOUSE_ADDRESS}
    username: ${env:CLICKHOUSE_USER}
    password: ${env:CLICKHOUSE_PASSWORD}
    database: otel
    # An insert that timed out would be sent again and stored twice.
    timeout: 120s
    sending_queue:
      num_consumers: 10
      sizer: items
      queue_size: 100000
      block_on_overflow: true
      batch:
        min_size: ${env:INSERT_ROWS}
        flush_timeout: 5s

service:
  telemetry:
    metrics: { level: none }
  pipelines:
    traces: { receivers: [kafka], exporters: [clickhouse] }
