# One autoscaler for each service. A threshold is for one replica. The maxima fit the budget in namespace.yaml.

# A gateway serves on one thread, so a core is all that it can use.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: orderly-gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: orderly-gateway}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: AverageValue, averageValue: 500m}
---
# Placements, reports and timers that wait for it.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: orderly-order
spec:
  scaleTargetRef: {name: orderly-order}
  minReplicaCount: 2
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        query: sum(queue:orderly_backlog_items:sum{queue=~"placements|order[0-9]+-.+"})
        threshold: "2000"
---
# Few, because replicas take turns on a hot SKU.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: orderly-inventory
spec:
  scaleTargetRef: {name: orderly-inventory}
  minReplicaCount: 2
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        query: queue:orderly_backlog_items:sum{queue="inventory"}
        threshold: "2000"
---
# It waits for providers rather than for a core: half of ORDERLY_PROVIDER_CONCURRENCY.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: orderly-payment-callback
spec:
  scaleTargetRef: {name: orderly-payment-callback}
  minReplicaCount: 2
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        query: sum(orderly_provider_calls_running)
        threshold: "128"
---
# Timers that wait to be stored.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: orderly-timeout
spec:
  scaleTargetRef: {name: orderly-timeout}
  minReplicaCount: 2
  maxReplicaCount: 3
  triggers:
    - type: prometheus
      metadata:
        query: queue:orderly_backlog_items:sum{queue="timeout"}
        threshold: "5000"
