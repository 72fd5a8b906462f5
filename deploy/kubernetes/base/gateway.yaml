apiVersion: apps/v1
kind: Deployment
metadata:
  name: orderly-gateway
  annotations:
    orderly/postgres-connections: "5"
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: orderly-gateway}
    spec:
      terminationGracePeriodSeconds: 90 # preStop, ORDERLY_DRAIN_TIME, and 7 s for the last answers
      containers:
        - name: main
          command: [orderly-gateway]
          envFrom:
            - configMapRef: {name: orderly-settings}
            - secretRef: {name: orderly-broker}
            - secretRef: {name: orderly-gateway-database}
            - secretRef: {name: orderly-buyer-tokens}
          ports:
            - {name: public, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          lifecycle:
            preStop:
              sleep: {seconds: 5} # new connections keep coming until every proxy has heard that this Pod is leaving
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 512Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orderly-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: orderly-gateway}
---
apiVersion: v1
kind: Service
metadata:
  name: orderly-gateway
spec:
  selector: {app.kubernetes.io/name: orderly-gateway}
  ports:
    - {name: http, port: 8080, targetPort: public}
---
apiVersion: v1
kind: Service
metadata:
  name: orderly-admin
spec:
  selector: {app.kubernetes.io/name: orderly-gateway}
  ports:
    - {name: http, port: 8081, targetPort: admin}
