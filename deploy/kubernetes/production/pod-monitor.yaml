apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: orderly
spec:
  selector:
    matchLabels:
      app.kubernetes.io/part-of: orderly
      app.kubernetes.io/component: service
  jobLabel: app.kubernetes.io/name # the rules tell services apart by job
  podMetricsEndpoints:
    - {port: metrics, interval: 5s}
