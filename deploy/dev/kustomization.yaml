# The Secrets of the overlay `dev`. Run make-secrets first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
generatorOptions:
  disableNameSuffixHash: true
secretGenerator:
  - {name: orderly-gateway-database, envs: [secrets/gateway-database.env]}
  - {name: orderly-order-database, envs: [secrets/order-database.env]}
  - {name: orderly-inventory-database, envs: [secrets/inventory-database.env]}
  - {name: orderly-payment-database, envs: [secrets/payment-database.env]}
  - {name: orderly-timeout-database, envs: [secrets/timeout-database.env]}
  - {name: orderly-admin-database, envs: [secrets/admin-database.env]}
  - {name: orderly-broker, envs: [secrets/broker.env]}
  - {name: orderly-buyer-tokens, envs: [secrets/buyer-tokens.env]}
  - {name: orderly-providers, envs: [secrets/providers.env]}
  - {name: postgres, envs: [secrets/postgres.env]}
  - {name: nats, envs: [secrets/nats.env]}
  - {name: sandbox, envs: [secrets/sandbox.env]}
