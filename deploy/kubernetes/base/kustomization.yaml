# Start from an overlay. docs/deployment.md lists the Secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - gateway.yaml
  - order.yaml
  - inventory.yaml
  - payment-callback.yaml
  - timeout.yaml
  - migrate.yaml
  - reconcile.yaml
  - ingress.yaml
  - network-policies.yaml
components:
  - ../restricted
patches:
  - path: every-service.yaml
    target: {kind: Deployment}
configMapGenerator:
  - name: orderly-settings # a change gives it a new name, and so rolls the services
    literals:
      - ORDERLY_LISTEN=:8080
      - ORDERLY_ADMIN_LISTEN=:8081
      - ORDERLY_CALLBACK_LISTEN=:8082
      - ORDERLY_METRICS_LISTEN=:9090
      - ORDERLY_DRAIN_TIME=65s # above the usual idle time-out of a load balancer
replacements:
  # A CronJob keeps its Pod one level deeper, where the component does not reach.
  - source: {kind: Job, fieldPath: spec.template.spec.securityContext}
    targets:
      - select: {kind: CronJob}
        fieldPaths: [spec.jobTemplate.spec.template.spec.securityContext]
        options: {create: true}
  - source: {kind: Job, fieldPath: spec.template.spec.containers.0.securityContext}
    targets:
      - select: {kind: CronJob}
        fieldPaths: [spec.jobTemplate.spec.template.spec.containers.0.securityContext]
        options: {create: true}
