# Needs the plugin grafana-clickhouse-datasource. `spanfold credentials` prints these variables.
apiVersion: 1
datasources:
  - name: spanfold
    uid: spanfold
    type: grafana-clickhouse-datasource
    isDefault: true
    jsonData:
      host: $CLICKHOUSE_HOST
      port: $CLICKHOUSE_NATIVE_PORT
      protocol: native
      username: $CLICKHOUSE_USER
      defaultDatabase: spanfold
      # The driver asks for 5 seconds more than this, and the reading user may ask for at most query.timeout (30 s).
      queryTimeout: "20"
      traces:
        defaultDatabase: spanfold
        defaultTable: otel_traces
        otelEnabled: true
        otelVersion: latest
        durationUnit: nanoseconds
    secureJsonData:
      password: $CLICKHOUSE_PASSWORD
