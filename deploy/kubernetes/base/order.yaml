apiVersion: apps/v1
kind: Deployment
metadata:
  name: orderly-order
  annotations:
    orderly/postgres-connections: "13" # for each order database
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-order}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orderly-order}
    spec:
      containers:
        - name: main
          command: [orderly-order]
          envFrom:
            - configMapRef: {name: orderly-settings}
            - secretRef: {name: orderly-broker}
            - secretRef: {name: orderly-order-database}
          resources:
            requests: {cpu: 500m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orderly-order
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-order}
