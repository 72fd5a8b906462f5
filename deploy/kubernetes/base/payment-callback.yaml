apiVersion: apps/v1
kind: Deployment
metadata:
  name: orderly-payment-callback
  annotations:
    orderly/postgres-connections: "6"
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-payment-callback}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orderly-payment-callback}
    spec:
      containers:
        - name: main
          command: [orderly-payment-callback]
          envFrom:
            - configMapRef: {name: orderly-settings}
            - secretRef: {name: orderly-broker}
            - secretRef: {name: orderly-payment-database}
            - secretRef: {name: orderly-providers}
          ports:
            - {name: callbacks, containerPort: 8082}
          lifecycle:
            preStop:
              sleep: {seconds: 5} # new connections keep coming until every proxy has heard that this Pod is leaving
          resources:
            requests: {cpu: 250m, memory: 64Mi}
            limits: {memory: 256Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orderly-payment-callback
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-payment-callback}
---
apiVersion: v1
kind: Service
metadata:
  name: orderly-payment-callback
spec:
  selector: {app.kubernetes.io/name: orderly-payment-callback}
  ports:
    - {name: http, port: 8082, targetPort: callbacks}
