# What the five Deployments share. None has `replicas`, so `apply` never undoes an autoscaler's work.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: orderly
        app.kubernetes.io/component: service
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/part-of: orderly}}
          matchLabelKeys: [app.kubernetes.io/name, pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/part-of: orderly}}
          matchLabelKeys: [app.kubernetes.io/name, pod-template-hash]
      containers:
        - name: main
          image: orderly
          ports:
            - {name: metrics, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          # Slow to fail, or a restart of the broker would take every replica out of its Service at once.
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 15
          volumeMounts:
            - {name: authorities, mountPath: /etc/orderly/authorities, readOnly: true}
      volumes:
        - name: authorities
          configMap: {name: orderly-authorities, optional: true}
