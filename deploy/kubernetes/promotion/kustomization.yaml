# Production, scaled up beforehand: a sale peaks in seconds, and an autoscaler needs a minute. Apply `production` again
# afterwards. The maxima stay, and so does the connection budget.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../production
patches:
  - target: {kind: HorizontalPodAutoscaler, name: orderly-gateway}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 10}
  - target: {kind: ScaledObject, name: orderly-order}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 8}
  - target: {kind: ScaledObject, name: orderly-inventory}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 3}
  - target: {kind: ScaledObject, name: orderly-payment-callback}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 4}
  - target: {kind: ScaledObject, name: orderly-timeout}
    patch: |-
      - {op: replace, path: /spec/minReplicaCount, value: 3}
