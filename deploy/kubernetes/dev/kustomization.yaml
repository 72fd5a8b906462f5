# Everything in one namespace, with its own Postgres, NATS and sandbox provider. Never for a real shop.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: orderly-dev
resources:
  - namespace.yaml
  - ../base
  - ../../dev
  - postgres.yaml
  - nats.yaml
  - sandbox.yaml
  - network-policy.yaml
components:
  - ../restricted
images:
  - {name: orderly, newTag: dev}
  - {name: orderly-servers, newTag: dev}
patches:
  - target: {kind: Deployment} # to fit a laptop
    patch: |-
      - {op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 50m}
