# A whole configuration that sends traces to spanfold. For a Collector that you already run, copy the exporter and add
# its name to your traces pipeline. Keep it out of the metrics and logs pipelines: spanfold takes only traces.

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_LISTEN:-127.0.0.1:4317}

exporters:
  # Older Collectors call this type "otlp".
  otlp_grpc/spanfold:
    # Such as spanfold:4317.
    endpoint: ${env:SPANFOLD_ENDPOINT}
    tls:
      # Remove this if spanfold has a certificate.
      insecure: true
    headers:
      authorization: Bearer ${env:SPANFOLD_INGEST_KEY}
    retry_on_failure:
      # By default the Collector drops a batch after five minutes.
      max_elapsed_time: 0

service:
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [otlp_grpc/spanfold]
