# Nothing comes in but from a namespace with the right label. What goes out is limited by port, since the addresses of
# the servers and providers are not known here.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orderly
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: orderly}
  policyTypes: [Ingress, Egress]
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53}
        - {port: 5432} # Postgres
        - {port: 4222} # NATS
        - {port: 4318} # a collector of traces
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orderly-https # to providers, and to the shop's JWKS
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values: [orderly-gateway, orderly-payment-callback, orderly-reconcile]
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orderly-public
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: orderly}
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {orderly/public: allowed}}
      ports: [{port: 8080}, {port: 8082}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orderly-admin
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: orderly-gateway}
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {orderly/admin: allowed}}
      ports: [{port: 8081}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: orderly-metrics
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: orderly}
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {orderly/metrics: allowed}}
      ports: [{port: 9090}]
