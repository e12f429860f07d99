apiVersion: apps/v1
kind: Deployment
metadata:
  name: spanfold-web
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/name: spanfold-web }
  template:
    metadata:
      labels: { app.kubernetes.io/name: spanfold-web }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "4319" }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: web
          image: spanfold
          args: [start, --role, web, --config, config/cluster.yaml]
          envFrom:
            - configMapRef: { name: spanfold }
          env:
            - name: SPANFOLD_CLICKHOUSE_PASSWORD
              valueFrom:
                secretKeyRef: { name: spanfold, key: SPANFOLD_CLICKHOUSE_PASSWORD }
            - name: SPANFOLD_READ_KEYS
              valueFrom:
                secretKeyRef: { name: spanfold, key: SPANFOLD_READ_KEYS }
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
            requests: { cpu: 50m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
---
apiVersion: v1
kind: Service
metadata:
  name: spanfold-web
spec:
  selector: { app.kubernetes.io/name: spanfold-web }
  ports:
    - { name: web, port: 4319, targetPort: web }
