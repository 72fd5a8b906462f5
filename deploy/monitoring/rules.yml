# The dashboard reads the recorded series too. Replicas all report the same for what they read from one database, so
# such gauges are first reduced with max, and only then added up.
groups:
  - name: orderly
    rules:
      # Only what is Orderly's fault. Sold out, a limit or a bad request is a correct answer.
      - record: orderly:placement_failures:ratio_rate1m
        expr: |
          sum(rate(orderly_placements_refused_total{code=~"overloaded|unavailable|request_expired|internal_error"}[1m]))
            / sum(rate(orderly_placements_total[1m]))

      - record: queue:orderly_backlog_items:sum
        expr: |
          sum by (queue) (max by (job, database, queue) (orderly_backlog_items))
            or label_replace(sum(orderly_placement_backlog), "queue", "placements", "", "")

      - record: queue:orderly_backlog_age_seconds:max
        expr: |
          max by (queue) (orderly_backlog_age_seconds)
            or label_replace(max(orderly_placement_backlog_age_seconds), "queue", "placements", "", "")

      - record: job:orderly_dead_letters_waiting:sum
        expr: sum by (job) (max by (job, database) (orderly_dead_letters_waiting))

      - alert: OrderlyPlacementsFailing
        expr: orderly:placement_failures:ratio_rate1m > 0.005
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of placements fail."
          runbook_url: docs/operations.md#orderlyplacementsfailing

      - alert: OrderlyQueueLagging
        expr: queue:orderly_backlog_age_seconds:max > 30 or queue:orderly_backlog_items:sum > 10000
        for: 20s
        labels: {severity: critical}
        annotations:
          summary: "The queue {{ $labels.queue }} is more than 30 s or 10,000 items behind."
          runbook_url: docs/operations.md#orderlyqueuelagging

      - alert: OrderlyWaitlistStalled
        expr: max(orderly_waitlist_overdue_seconds) > 30
        labels: {severity: critical}
        annotations:
          summary: "A waitlist has not moved for {{ $value | humanizeDuration }}."
          runbook_url: docs/operations.md#orderlywaitliststalled

      - alert: OrderlyWebhookFailing
        expr: max(orderly_webhook_lag_seconds) > 600 or sum(increase(orderly_webhook_deliveries_failed_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A webhook is over 10 minutes behind, or deliveries to it were given up.
          runbook_url: docs/operations.md#orderlywebhookfailing

      - alert: OrderlyOutboxStuck
        expr: max by (job) (orderly_outbox_age_seconds) > 300
        labels: {severity: critical}
        annotations:
          summary: "A message of {{ $labels.job }} has had no receipt for {{ $value | humanizeDuration }}."
          runbook_url: docs/operations.md#orderlyoutboxstuck

      - alert: OrderlyProcessDown
        expr: max by (job, instance) (up{job=~"orderly-.+"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} does not answer."
          runbook_url: docs/operations.md#orderlyprocessdown

      # A service without any Pod has no target that could be down.
      - alert: OrderlyServiceAbsent
        expr: |
          absent(up{job="orderly-gateway"}) or absent(up{job="orderly-order"}) or absent(up{job="orderly-inventory"})
            or absent(up{job="orderly-payment-callback"}) or absent(up{job="orderly-timeout"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no process."
          runbook_url: docs/operations.md#orderlyserviceabsent

      - alert: OrderlyDatabaseGoneBack
        expr: max by (database) (orderly_database_gone_back) > 0
        labels: {severity: critical}
        annotations:
          summary: "The database {{ $labels.database }} has lost commits, and selling has stopped."
          runbook_url: docs/operations.md#orderlydatabasegoneback

      - alert: OrderlyCertificateExpiring
        expr: min by (job) (orderly_tls_certificate_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.job }} ends within 14 days."
          runbook_url: docs/operations.md#orderlycertificateexpiring

      - alert: OrderlyBrokerUnreachable
        expr: min by (job) (orderly_broker_connected) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A replica of {{ $labels.job }} is not connected to NATS."
          runbook_url: docs/operations.md#orderlybrokerunreachable

      # Without Postgres the gauges of the backlog stand still, so the lag alert cannot tell.
      - alert: OrderlyBatchesFailing
        expr: sum by (job) (rate(orderly_batch_failures_total[1m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Postgres or the broker keeps failing {{ $labels.job }}."
          runbook_url: docs/operations.md#orderlybatchesfailing

      - alert: OrderlyOrderDatabaseDown
        expr: max by (database) (orderly_order_database_up) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No order replica can read the database {{ $labels.database }}."
          runbook_url: docs/operations.md#orderlyorderdatabasedown

      # The gateways' count, since it includes the shards of a database that they have never heard of.
      - alert: OrderlyShardsUnserved
        expr: min(orderly_unserved_shards) > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Shards that are frozen, or have no database that is up: {{ $value }}."
          runbook_url: docs/operations.md#orderlyshardsunserved

      - alert: OrderlyMoveUnfinished
        expr: max(orderly_unfinished_moves) > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: Shards have been moving for 6 hours.
          runbook_url: docs/operations.md#orderlymoveunfinished

      - alert: OrderlyDeadLetters
        expr: job:orderly_dead_letters_waiting:sum > 0
        labels: {severity: critical}
        annotations:
          summary: "Dead letters wait at {{ $labels.job }}: {{ $value }}."
          runbook_url: docs/operations.md#orderlydeadletters

      - alert: OrderlyIllegalTransition
        expr: sum by (source) (increase(orderly_illegal_transitions_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.source }} request was refused because of its order's status."
          runbook_url: docs/operations.md#orderlyillegaltransition

      - alert: OrderlyMoneyMismatch
        expr: sum(increase(orderly_money_mismatches_total[10m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Money has moved that the books cannot place.
          runbook_url: docs/operations.md#orderlymoneymismatch

      - alert: OrderlyExceptionsOpen
        expr: max by (source) (orderly_exceptions_open) > 0
        labels: {severity: warning}
        annotations:
          summary: "Entries from {{ $labels.source }} wait in the operators' queue: {{ $value }}."
          runbook_url: docs/operations.md#orderlyexceptionsopen

      # In a quiet hour, one lost reply would be most of the calls.
      - alert: OrderlyProviderDown
        expr: |
          sum by (provider) (increase(orderly_provider_call_failures_total[2m])) >= 3
            and sum by (provider) (rate(orderly_provider_call_failures_total[2m]))
              / sum by (provider) (rate(orderly_provider_calls_total[2m])) > 0.5
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Most calls to {{ $labels.provider }} fail."
          runbook_url: docs/operations.md#orderlyproviderdown

      - alert: OrderlyReconciliationOverdue
        expr: |
          time() - max(orderly_last_reconciliation_timestamp_seconds) > 26 * 3600
            or max(orderly_last_reconciliation_complete) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The last reconciliation is over 26 hours old, or could not check everything.
          runbook_url: docs/operations.md#orderlyreconciliationoverdue
