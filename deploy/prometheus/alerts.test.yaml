# promtool test rules deploy/prometheus/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - { series: spanfold_spans_accepted_total, values: 0+100x60 }
      - { series: spanfold_spans_stored_total, values: 0+100x60 }
      - { series: 'spanfold_consumer_lag_seconds{partition="0"}', values: 2x60 }
      - { series: 'spanfold_spans_not_forwarded_total{target="tempo",reason="refused"}', values: 0x60 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 1h, exp_samples: [] }

  - name: with every processor gone, their silence is the alert
    interval: 1m
    input_series:
      - { series: spanfold_spans_accepted_total, values: 0+100x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="SpanfoldNothingStored"}', value: 1 }

  - name: four days of lag on one partition and one target near the retention
    interval: 1m
    input_series:
      - { series: 'spanfold_consumer_lag_seconds{partition="0"}', values: 2x60 }
      - { series: 'spanfold_consumer_lag_seconds{partition="1"}', values: 345600+60x60 }
      - { series: 'spanfold_forward_lag_seconds{target="tempo"}', values: 345600+60x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="SpanfoldLagNearsRetention"}', value: 1 }
          - { labels: '{alertname="SpanfoldForwardingLagNearsRetention"}', value: 1 }
