# An example. Copy the init container and the variables into your own app's pod. Needs Kubernetes 1.29 or later.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example-app
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/name: example-app }
  template:
    metadata:
      labels: { app.kubernetes.io/name: example-app }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "4319" }
    spec:
      initContainers:
        - name: spanfold
          image: spanfold
          # This makes it a sidecar: it starts before the app and stops after it, so the app's last spans are taken.
          restartPolicy: Always
          args: [start, --role, receiver, --config, config/sidecar.yaml]
          envFrom:
            - configMapRef: { name: spanfold }
          env:
            # The image listens on all addresses. Here only the app should reach the receiver.
            - { name: SPANFOLD_GRPC_LISTEN, value: "127.0.0.1:4317" }
            - { name: SPANFOLD_HTTP_LISTEN, value: "127.0.0.1:4318" }
            - name: SPANFOLD_REDACTION_KEY
              valueFrom:
                secretKeyRef: { name: spanfold, key: SPANFOLD_REDACTION_KEY }
          ports:
            - { name: spanfold, containerPort: 4319 }
          # No probe asks /readyz. That fails while Kafka is down, and would hold back the app or take it out of service.
          startupProbe:
            httpGet: { path: /healthz, port: spanfold }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: spanfold }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 512Mi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
      containers:
        - name: app
          image: registry.example.com/your-app
          env:
            - { name: OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, value: "http://127.0.0.1:4318/v1/traces" }
            - { name: OTEL_EXPORTER_OTLP_TRACES_PROTOCOL, value: http/protobuf }
