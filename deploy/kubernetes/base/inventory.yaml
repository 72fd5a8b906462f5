apiVersion: apps/v1
kind: Deployment
metadata:
  name: orderly-inventory
  annotations:
    orderly/postgres-connections: "6"
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-inventory}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orderly-inventory}
    spec:
      containers:
        - name: main
          command: [orderly-inventory]
          envFrom:
            - configMapRef: {name: orderly-settings}
            - secretRef: {name: orderly-broker}
            - secretRef: {name: orderly-inventory-database}
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orderly-inventory
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-inventory}
