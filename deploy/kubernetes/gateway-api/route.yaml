# Buyers and providers. Your Gateway holds the certificate. docs/deployment.md gives the limits that it must allow.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: orderly
spec:
  parentRefs:
    - {name: public, namespace: gateway, sectionName: https} # yours
  hostnames: [orders.shop.example] # yours
  rules:
    - matches: [{path: {type: PathPrefix, value: /v1}}]
      backendRefs: [{name: orderly-gateway, port: 8080}]
      timeouts: {request: 40s} # above the longest `Prefer: wait`
    - matches: [{path: {type: PathPrefix, value: /callbacks}}]
      backendRefs: [{name: orderly-payment-callback, port: 8082}]
      timeouts: {request: 40s}
