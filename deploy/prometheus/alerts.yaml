groups:
  - name: spanfold
    rules:
      # 302400 seconds is half of Kafka's default retention of 7 days. Change it in both rules if your topic's differs.
      - alert: SpanfoldLagNearsRetention
        expr: max(spanfold_consumer_lag_seconds) > 302400
        labels: { severity: critical }
        annotations:
          summary: Kafka will delete spans that the processors have not stored. Add processors or raise the topic's retention.

      - alert: SpanfoldForwardingLagNearsRetention
        expr: max by (target) (spanfold_forward_lag_seconds) > 302400
        labels: { severity: critical }
        annotations:
          summary: Kafka will delete spans that {{ $labels.target }} has not been sent.

      # Lag is reported by the processors, so it cannot warn when they are all gone.
      - alert: SpanfoldNothingStored
        expr: sum(rate(spanfold_spans_accepted_total[10m])) > 0 unless sum(rate(spanfold_spans_stored_total[10m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Receivers accept spans but no processor stores any. Check the processors and ClickHouse.

      - alert: SpanfoldCannotTakeSpans
        expr: sum(rate(spanfold_requests_refused_total{reason="unavailable"}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Receivers tell senders to try later, and SDKs soon give up. Check Kafka, or ClickHouse if there is no Kafka.

      - alert: SpanfoldFallingBehind
        expr: max(spanfold_consumer_lag_seconds) > 900
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Spans reach ClickHouse more than 15 minutes late.

      - alert: SpanfoldSessionsCloseLate
        expr: max(spanfold_closing_delay_seconds) > 900 or sum(rate(spanfold_closing_failures_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Sessions, tasks, runs or the daily tables are late. The processors' log has the cause.

      - alert: SpanfoldRejectsInput
        expr: sum(rate(spanfold_spans_refused_total[5m])) > 0 or sum(rate(spanfold_requests_refused_total{reason!="unavailable"}[5m])) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: A sender keeps sending what cannot be accepted. The receivers' log has the cause.

      - alert: SpanfoldRecordsSetAside
        expr: sum(increase(spanfold_records_set_aside_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: The topic holds foreign or corrupt records. The table set_aside says where.

      - alert: SpanfoldForwardingIsLate
        expr: max by (target) (spanfold_forward_lag_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.target }} is slow or down."

      - alert: SpanfoldForwardingLosesSpans
        expr: sum by (target, reason) (increase(spanfold_spans_not_forwarded_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Spans were not forwarded to {{ $labels.target }} ({{ $labels.reason }}).
