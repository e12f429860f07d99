# The tier that takes OTLP and writes it to Kafka.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:GRPC_LISTEN}
        max_recv_msg_size_mib: 64

exporters:
  kafka:
    brokers: ["${env:KAFKA_BROKER}"]
    timeout: 30s
    producer:
      required_acks: all
      compression: zstd
      compression_params: { level: 1 }
      max_message_bytes: 33554432
    # With a queue the Collector replies before Kafka has the spans. That is its default, and its cheapest way.
    sending_queue:
      block_on_overflow: true
      batch: { sizer: items, min_size: 512, max_size: 1024, flush_timeout: 200ms }

service:
  telemetry:
    metrics: { level: none }
  pipelines:
    traces: { receivers: [otlp], exporters: [kafka] }
