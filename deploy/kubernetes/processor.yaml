apiVersion: apps/v1
kind: Deployment
metadata:
  name: spanfold-processor
spec:
  # Scale up to the number of partitions: kubectl scale deployment spanfold-processor --replicas 4
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: spanfold-processor }
  template:
    metadata:
      labels: { app.kubernetes.io/name: spanfold-processor }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "4319" }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: processor
          image: spanfold
          args: [start, --role, processor, --config, config/cluster.yaml]
          envFrom:
            - configMapRef: { name: spanfold }
          env:
            - name: SPANFOLD_CLICKHOUSE_PASSWORD
              valueFrom:
                secretKeyRef: { name: spanfold, key: SPANFOLD_CLICKHOUSE_PASSWORD }
          ports:
            - { name: web, containerPort: 4319 }
          readinessProbe:
            httpGet: { path: /readyz, port: web }
            timeoutSeconds: 5
          # Not /readyz: a restart does not mend Kafka or ClickHouse.
          livenessProbe:
            httpGet: { path: /healthz, port: web }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 2Gi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
