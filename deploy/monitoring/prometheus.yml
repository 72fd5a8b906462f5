# An example, which scrapes a stack of `orderly up`. For a deployment, list each replica's ORDERLY_METRICS_LISTEN.
# Keep one job for each service, under these names: the rules tell services from replicas by them.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: orderly-gateway
    static_configs:
      - targets: ["127.0.0.1:8083"]
  - job_name: orderly-order
    static_configs:
      - targets: ["127.0.0.1:8084"]
  - job_name: orderly-inventory
    static_configs:
      - targets: ["127.0.0.1:8085"]
  - job_name: orderly-payment-callback
    static_configs:
      - targets: ["127.0.0.1:8086"]
  - job_name: orderly-timeout
    static_configs:
      - targets: ["127.0.0.1:8087"]
