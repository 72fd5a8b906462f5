apiVersion: v1
kind: Namespace
metadata:
  name: orderly
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
  annotations:
    orderly/postgres-connections: "500" # the budget: what Postgres must allow Orderly's roles
