apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  serviceName: nats
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      containers:
        - name: main
          image: orderly-servers
          command: [nats-server, --config, /etc/orderly/nats.conf]
          envFrom:
            - secretRef: {name: nats}
          # After a full disk, release 2.9 hangs while /healthz still answers.
          livenessProbe:
            httpGet: {path: /jsz, port: 8222}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 4
            terminationGracePeriodSeconds: 1
          readinessProbe:
            tcpSocket: {port: 4222}
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          emptyDir: {} # the services send again what a new broker lacks
---
apiVersion: v1
kind: Service
metadata:
  name: nats
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: nats}
  ports:
    - port: 4222
