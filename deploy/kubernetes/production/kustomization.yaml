# For your own Postgres and three-node NATS, with KEDA and the Prometheus Operator. Edit the lines marked "yours".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orderly
resources:
  - namespace.yaml
  - ../base
  - autoscaling.yaml
  - pod-monitor.yaml
  - prometheus-rule.yaml
components: [] # yours: ../gateway-api, ../argo-cd
images:
  - name: orderly
    newName: orderly # yours
    newTag: 1.1.0
configMapGenerator:
  - name: orderly-settings
    behavior: merge
    literals:
      - ORDERLY_STREAM_REPLICAS=3
      - ORDERLY_ALLOWED_ORIGINS=https://shop.example # yours
      - ORDERLY_CALLBACK_URL=https://orders.shop.example # yours
patches:
  - target: {kind: Ingress}
    patch: |-
      - {op: replace, path: /spec/rules/0/host, value: orders.shop.example} # yours
      - {op: replace, path: /spec/tls/0/hosts/0, value: orders.shop.example} # yours
  - target: {kind: ScaledObject}
    patch: |-
      - op: add
        path: /spec/triggers/0/metadata/serverAddress
        value: http://prometheus-operated.monitoring:9090 # yours
      - op: add
        path: /spec/triggers/0/metadata/ignoreNullValues
        value: "false" # a query without a result is a fault of monitoring, not an idle service
