apiVersion: batch/v1
kind: Job
metadata:
  name: orderly-migrate
  annotations:
    orderly/postgres-connections: "2"
spec:
  # A Job cannot be changed, so this one goes when it is done, and each `apply` makes it anew.
  ttlSecondsAfterFinished: 0
  backoffLimit: 1000 # one that fails stays, with its log, and keeps trying
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orderly-migrate
        app.kubernetes.io/part-of: orderly
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          image: orderly
          command: [orderly, migrate]
          envFrom:
            - configMapRef: {name: orderly-settings}
            - secretRef: {name: orderly-gateway-database}
            - secretRef: {name: orderly-order-database}
            - secretRef: {name: orderly-inventory-database}
            - secretRef: {name: orderly-payment-database}
            - secretRef: {name: orderly-timeout-database}
            - secretRef: {name: orderly-admin-database, optional: true}
          resources:
            requests: {cpu: 50m, memory: 32Mi}
            limits: {memory: 128Mi}
          volumeMounts:
            - {name: authorities, mountPath: /etc/orderly/authorities, readOnly: true}
      volumes:
        - name: authorities
          configMap: {name: orderly-authorities, optional: true}
