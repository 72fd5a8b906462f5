apiVersion: batch/v1
kind: CronJob
metadata:
  name: orderly-reconcile
  annotations:
    orderly/postgres-connections: "3" # and one for each further order database
spec:
  schedule: 30 2 * * * # every provider has yesterday's bill by then
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 14400
      backoffLimit: 3
      podFailurePolicy:
        rules:
          - action: FailJob # findings, which another try would only find again
            onExitCodes: {operator: In, values: [1]}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: orderly-reconcile
            app.kubernetes.io/part-of: orderly
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          containers:
            - name: main
              image: orderly
              command: [orderly, reconcile]
              envFrom:
                - configMapRef: {name: orderly-settings}
                - secretRef: {name: orderly-order-database}
                - secretRef: {name: orderly-inventory-database}
                - secretRef: {name: orderly-payment-database}
                - secretRef: {name: orderly-providers}
              resources:
                requests: {cpu: 100m, memory: 64Mi}
                limits: {memory: 256Mi}
              volumeMounts:
                - {name: authorities, mountPath: /etc/orderly/authorities, readOnly: true}
                - {name: bills, mountPath: /tmp}
          volumes:
            - name: authorities
              configMap: {name: orderly-authorities, optional: true}
            - name: bills
              emptyDir: {sizeLimit: 8Gi}
