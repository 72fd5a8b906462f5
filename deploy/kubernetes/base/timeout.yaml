apiVersion: apps/v1
kind: Deployment
metadata:
  name: orderly-timeout
  annotations:
    orderly/postgres-connections: "4"
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-timeout}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orderly-timeout}
    spec:
      containers:
        - name: main
          command: [orderly-timeout]
          envFrom:
            - configMapRef: {name: orderly-settings}
            - secretRef: {name: orderly-broker}
            - secretRef: {name: orderly-timeout-database}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orderly-timeout
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-timeout}
