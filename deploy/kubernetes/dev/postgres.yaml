apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres}
    spec:
      containers:
        - name: main
          image: orderly-servers
          command: [start-postgres]
          envFrom:
            - secretRef: {name: postgres}
          lifecycle:
            preStop: # on SIGTERM it would wait for its clients to leave
              exec: {command: [sh, -c, kill -INT 1]}
          readinessProbe:
            exec: {command: [pg_isready, --host=127.0.0.1, --username=postgres]}
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests: {cpu: 200m, memory: 256Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: postgres}
  ports:
    - port: 5432
