apiVersion: 1
providers:
  - name: spanfold
    folder: spanfold
    type: file
    options:
      path: /var/lib/grafana/dashboards
