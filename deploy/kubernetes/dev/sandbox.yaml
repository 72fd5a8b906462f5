apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sandbox
spec:
  serviceName: sandbox
  selector:
    matchLabels: {app.kubernetes.io/name: sandbox}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sandbox}
    spec:
      containers:
        - name: main
          image: orderly
          command: [orderly-sandbox]
          envFrom:
            - secretRef: {name: sandbox}
          env:
            - {name: ORDERLY_SANDBOX_LISTEN, value: ":8090"}
            - {name: ORDERLY_SANDBOX_URL, value: "http://127.0.0.1:8090"} # through `kubectl port-forward`
            - {name: ORDERLY_SANDBOX_DIR, value: /data}
            - {name: ORDERLY_SANDBOX_CALLBACK_URL, value: "http://orderly-payment-callback:8082/callbacks/sandbox"}
          readinessProbe:
            httpGet: {path: /healthz, port: 8090}
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 32Mi}
            limits: {memory: 256Mi}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: sandbox
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: sandbox}
  ports:
    - port: 8090
