# Buyers and providers. The admin and metrics ports stay inside the cluster.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: orderly
spec:
  tls:
    - hosts: [orders.shop.example]
      secretName: orderly-tls
  rules:
    - host: orders.shop.example
      http:
        paths:
          - path: /v1
            pathType: Prefix
            backend:
              service: {name: orderly-gateway, port: {name: http}}
          - path: /callbacks
            pathType: Prefix
            backend:
              service: {name: orderly-payment-callback, port: {name: http}}
