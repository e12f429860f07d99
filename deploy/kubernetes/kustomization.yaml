# kubectl apply -k deploy/kubernetes, after making secrets.env from secrets.env.example.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - processor.yaml
  - web.yaml
  - app-with-sidecar.yaml

# Where you pushed the image that `docker build --target slim` made.
images:
  - name: spanfold
    newName: registry.example.com/spanfold
    newTag: slim

# The generated names change with their content, so a change of settings restarts the pods.
configMapGenerator:
  - name: spanfold
    literals:
      - SPANFOLD_KAFKA_BROKERS=kafka:9092
      - SPANFOLD_CLICKHOUSE_URL=http://clickhouse:8123

secretGenerator:
  - name: spanfold
    envs: [secrets.env]
