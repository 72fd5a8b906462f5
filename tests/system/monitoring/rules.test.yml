# For `promtool test rules`. A check without exp_alerts expects the alert to be quiet.
rule_files:
  - ../../../deploy/monitoring/rules.yml
evaluation_interval: 10s

tests:
  - name: failures of every kind add up over gateways, and fire after five minutes
    interval: 10s
    input_series:
      - {series: 'orderly_placements_total{instance="a"}', values: 0+1000x60}
      - {series: 'orderly_placements_total{instance="b"}', values: 0+1000x60}
      - {series: 'orderly_placements_refused_total{instance="a", code="overloaded"}', values: 0+3x60}
      - {series: 'orderly_placements_refused_total{instance="a", code="unavailable"}', values: 0+3x60}
      - {series: 'orderly_placements_refused_total{instance="b", code="request_expired"}', values: 0+3x60}
      - {series: 'orderly_placements_refused_total{instance="b", code="internal_error"}', values: 0+3x60}
    alert_rule_test:
      - {alertname: OrderlyPlacementsFailing, eval_time: 5m}
      - alertname: OrderlyPlacementsFailing
        eval_time: 5m10s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 0.6% of placements fail.
              runbook_url: docs/operations.md#orderlyplacementsfailing

  - name: sold out and limits are not failures, and 0.4% is too few
    interval: 10s
    input_series:
      - {series: orderly_placements_total, values: 0+1000x60}
      - {series: 'orderly_placements_refused_total{code="sold_out"}', values: 0+700x60}
      - {series: 'orderly_placements_refused_total{code="not_on_sale"}', values: 0+90x60}
      - {series: 'orderly_placements_refused_total{code="limit_exceeded"}', values: 0+90x60}
      - {series: 'orderly_placements_refused_total{code="rate_limited"}', values: 0+90x60}
      - {series: 'orderly_placements_refused_total{code="overloaded"}', values: 0+4x60}
    alert_rule_test:
      - {alertname: OrderlyPlacementsFailing, eval_time: 10m}

  - name: shedding the opening burst is no alarm
    interval: 10s
    input_series:
      - {series: orderly_placements_total, values: 0+1000x60}
      - {series: 'orderly_placements_refused_total{code="overloaded"}', values: 0+900x6 5400x53}
    alert_rule_test:
      - {alertname: OrderlyPlacementsFailing, eval_time: 5m30s}

  - name: a queue lags by its oldest item
    interval: 1m
    input_series:
      - {series: 'orderly_backlog_age_seconds{job="orderly-order", queue="inventory"}', values: 30 31 0}
      - {series: 'orderly_backlog_age_seconds{job="orderly-order", queue="timeout"}', values: 1 1 1}
    alert_rule_test:
      - {alertname: OrderlyQueueLagging, eval_time: 1m10s}
      - alertname: OrderlyQueueLagging
        eval_time: 1m20s
        exp_alerts:
          - exp_labels: {severity: critical, queue: inventory}
            exp_annotations:
              summary: The queue inventory is more than 30 s or 10,000 items behind.
              runbook_url: &lagging docs/operations.md#orderlyqueuelagging
      - {alertname: OrderlyQueueLagging, eval_time: 2m}

  - name: a queue's items add up over senders and databases, but not over replicas
    interval: 1m
    input_series:
      - {series: 'orderly_backlog_items{job="orderly-order", instance="a", database="0", queue="order"}', values: 4000x2}
      - {series: 'orderly_backlog_items{job="orderly-order", instance="b", database="0", queue="order"}', values: 4000x2}
      - {series: 'orderly_backlog_items{job="orderly-order", instance="a", database="1", queue="order"}', values: 3000x2}
      - {series: 'orderly_backlog_items{job="orderly-inventory", queue="order"}', values: 1000 1501 1501}
      - {series: 'orderly_backlog_items{job="orderly-timeout", queue="order"}', values: 2000 1500 1500}
    alert_rule_test:
      - {alertname: OrderlyQueueLagging, eval_time: 50s}
      - alertname: OrderlyQueueLagging
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, queue: order}
            exp_annotations:
              summary: The queue order is more than 30 s or 10,000 items behind.
              runbook_url: *lagging

  - name: each gateway's placements are its own, so they add up
    interval: 1m
    input_series:
      - {series: 'orderly_placement_backlog{instance="a"}', values: 6000x1}
      - {series: 'orderly_placement_backlog{instance="b"}', values: 6000x1}
    alert_rule_test:
      - alertname: OrderlyQueueLagging
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, queue: placements}
            exp_annotations:
              summary: The queue placements is more than 30 s or 10,000 items behind.
              runbook_url: *lagging

  - name: an outbox is stuck after five minutes
    interval: 1m
    input_series:
      - {series: 'orderly_outbox_age_seconds{job="orderly-order", instance="a"}', values: 0+60x6}
      - {series: 'orderly_outbox_age_seconds{job="orderly-order", instance="b"}', values: 0+60x6}
      - {series: 'orderly_outbox_age_seconds{job="orderly-inventory"}', values: 1x6}
    alert_rule_test:
      - {alertname: OrderlyOutboxStuck, eval_time: 5m}
      - alertname: OrderlyOutboxStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: orderly-order}
            exp_annotations:
              summary: A message of orderly-order has had no receipt for 6m 0s.
              runbook_url: docs/operations.md#orderlyoutboxstuck

  - name: an order database is down once no gateway hears it, and its shards are unserved
    interval: 10s
    input_series:
      - {series: 'orderly_order_database_up{instance="a", database="orders"}', values: 0x9}
      - {series: 'orderly_order_database_up{instance="b", database="orders"}', values: 1x9}
      - {series: 'orderly_order_database_up{instance="b", database="orders1"}', values: 1 0x8}
      - {series: 'orderly_unserved_shards{instance="a"}', values: 64x9}
      - {series: 'orderly_unserved_shards{instance="b"}', values: 0 32x8}
    alert_rule_test:
      - {alertname: OrderlyOrderDatabaseDown, eval_time: 30s}
      - {alertname: OrderlyShardsUnserved, eval_time: 30s}
      - alertname: OrderlyOrderDatabaseDown
        eval_time: 40s
        exp_alerts:
          - exp_labels: {severity: critical, database: orders1}
            exp_annotations:
              summary: No order replica can read the database orders1.
              runbook_url: docs/operations.md#orderlyorderdatabasedown
      - alertname: OrderlyShardsUnserved
        eval_time: 40s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Shards that are frozen, or have no database that is up: 32."
              runbook_url: docs/operations.md#orderlyshardsunserved

  - name: a move may take hours
    interval: 1m
    input_series:
      - {series: 'orderly_unfinished_moves{database="orders"}', values: 1x361}
      - {series: 'orderly_unfinished_moves{database="orders1"}', values: 0x361}
    alert_rule_test:
      - {alertname: OrderlyMoveUnfinished, eval_time: 5h59m}
      - alertname: OrderlyMoveUnfinished
        eval_time: 6h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Shards have been moving for 6 hours.
              runbook_url: docs/operations.md#orderlymoveunfinished

  - name: a process of ours is down, and not just restarting
    interval: 1m
    input_series:
      - {series: 'up{job="orderly-timeout", instance="a"}', values: 1 0 0}
      - {series: 'up{job="orderly-timeout", instance="b"}', values: 0 1 0}
      - {series: 'up{job="catalogue", instance="c"}', values: 0 0 0}
    alert_rule_test:
      - {alertname: OrderlyProcessDown, eval_time: 1m50s}
      - alertname: OrderlyProcessDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: orderly-timeout, instance: a}
            exp_annotations:
              summary: orderly-timeout at a does not answer.
              runbook_url: docs/operations.md#orderlyprocessdown

  - name: one replica has lost the broker for a minute
    interval: 1m
    input_series:
      - {series: 'orderly_broker_connected{job="orderly-order", instance="a"}', values: 1 0 0}
      - {series: 'orderly_broker_connected{job="orderly-order", instance="b"}', values: 1 1 1}
    alert_rule_test:
      - {alertname: OrderlyBrokerUnreachable, eval_time: 1m50s}
      - alertname: OrderlyBrokerUnreachable
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: orderly-order}
            exp_annotations:
              summary: A replica of orderly-order is not connected to NATS.
              runbook_url: docs/operations.md#orderlybrokerunreachable

  - name: batches keep failing, unlike in a failover
    interval: 10s
    input_series:
      - {series: 'orderly_batch_failures_total{job="orderly-order"}', values: 0+5x18}
      - {series: 'orderly_batch_failures_total{job="orderly-inventory"}', values: 0+5x3 15x14}
    alert_rule_test:
      - alertname: OrderlyBatchesFailing
        eval_time: 2m10s
        exp_alerts:
          - exp_labels: {severity: critical, job: orderly-order}
            exp_annotations:
              summary: Postgres or the broker keeps failing orderly-order.
              runbook_url: docs/operations.md#orderlybatchesfailing

  - name: one dead letter fires until it is dealt with
    interval: 1m
    input_series:
      - {series: 'orderly_dead_letters_waiting{job="orderly-order", instance="a"}', values: 0 1x30 0}
      - {series: 'orderly_dead_letters_waiting{job="orderly-order", instance="b"}', values: 0 1x30 0}
    alert_rule_test:
      - {alertname: OrderlyDeadLetters, eval_time: 0m}
      - alertname: OrderlyDeadLetters
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: orderly-order}
            exp_annotations:
              summary: "Dead letters wait at orderly-order: 1."
              runbook_url: docs/operations.md#orderlydeadletters
      - {alertname: OrderlyDeadLetters, eval_time: 32m}

  - name: one illegal transition fires for ten minutes
    interval: 1m
    input_series:
      - {series: 'orderly_illegal_transitions_total{source="staff"}', values: 0 0 1x12}
      - {series: 'orderly_illegal_transitions_total{source="buyer"}', values: 7x14}
    alert_rule_test:
      - alertname: OrderlyIllegalTransition
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, source: staff}
            exp_annotations:
              summary: A staff request was refused because of its order's status.
              runbook_url: docs/operations.md#orderlyillegaltransition
      - {alertname: OrderlyIllegalTransition, eval_time: 12m}

  - name: one money mismatch fires, and a restart does not
    interval: 1m
    input_series:
      - {series: orderly_money_mismatches_total, values: 3 3 0 0 1}
    alert_rule_test:
      - {alertname: OrderlyMoneyMismatch, eval_time: 3m}
      - alertname: OrderlyMoneyMismatch
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Money has moved that the books cannot place.
              runbook_url: docs/operations.md#orderlymoneymismatch

  - name: findings fire until they are resolved
    interval: 1m
    input_series:
      - {series: 'orderly_exceptions_open{instance="a", source="reconciliation"}', values: 2 0}
      - {series: 'orderly_exceptions_open{instance="b", source="reconciliation"}', values: 2 0}
      - {series: 'orderly_exceptions_open{instance="a", source="payments"}', values: 0 0}
    alert_rule_test:
      - alertname: OrderlyExceptionsOpen
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: warning, source: reconciliation}
            exp_annotations:
              summary: "Entries from reconciliation wait in the operators' queue: 2."
              runbook_url: docs/operations.md#orderlyexceptionsopen
      - {alertname: OrderlyExceptionsOpen, eval_time: 1m}

  - name: a provider is down, but not one that loses some replies or has hardly any calls
    interval: 10s
    input_series:
      - {series: 'orderly_provider_calls_total{provider="stripe"}', values: 0+10x18}
      - {series: 'orderly_provider_call_failures_total{provider="stripe"}', values: 0+9x18}
      - {series: 'orderly_provider_calls_total{provider="alipay"}', values: 0+100x18}
      - {series: 'orderly_provider_call_failures_total{provider="alipay"}', values: 0+20x18}
      - {series: 'orderly_provider_calls_total{provider="wechat"}', values: 0 1x17}
      - {series: 'orderly_provider_call_failures_total{provider="wechat"}', values: 0 1x17}
    alert_rule_test:
      - {alertname: OrderlyProviderDown, eval_time: 1m}
      - alertname: OrderlyProviderDown
        eval_time: 1m30s
        exp_alerts:
          - exp_labels: {severity: critical, provider: stripe}
            exp_annotations:
              summary: Most calls to stripe fail.
              runbook_url: docs/operations.md#orderlyproviderdown

  - name: reconciliation is overdue after 26 hours
    interval: 1m
    input_series:
      # The tests' clock starts at 0, so this run was 25 hours before.
      - {series: orderly_last_reconciliation_timestamp_seconds, values: -90000x80}
      - {series: orderly_last_reconciliation_complete, values: 1x80}
    alert_rule_test:
      - {alertname: OrderlyReconciliationOverdue, eval_time: 1h14m}
      - alertname: OrderlyReconciliationOverdue
        eval_time: 1h16m
        exp_alerts: &overdue
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The last reconciliation is over 26 hours old, or could not check everything.
              runbook_url: docs/operations.md#orderlyreconciliationoverdue

  - name: a run that could not check everything does not count
    interval: 1m
    input_series:
      - {series: orderly_last_reconciliation_timestamp_seconds, values: 1x20}
      - {series: orderly_last_reconciliation_complete, values: 0x16 1x3}
    alert_rule_test:
      - {alertname: OrderlyReconciliationOverdue, eval_time: 16m, exp_alerts: *overdue}
      - {alertname: OrderlyReconciliationOverdue, eval_time: 17m}

  - name: a waitlist is past due
    interval: 1m
    input_series:
      - {series: orderly_waitlist_overdue_seconds, values: 1 60}
    alert_rule_test:
      - {alertname: OrderlyWaitlistStalled, eval_time: 0m}
      - alertname: OrderlyWaitlistStalled
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A waitlist has not moved for 1m 0s.
              runbook_url: docs/operations.md#orderlywaitliststalled

  - name: a webhook falls behind, and later deliveries are given up
    interval: 1m
    input_series:
      - {series: orderly_webhook_lag_seconds, values: 5 700 0 0}
      - {series: orderly_webhook_deliveries_failed_total, values: 0 0 0 2}
    alert_rule_test:
      - {alertname: OrderlyWebhookFailing, eval_time: 0m}
      - alertname: OrderlyWebhookFailing
        eval_time: 1m
        exp_alerts: &webhook
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A webhook is over 10 minutes behind, or deliveries to it were given up.
              runbook_url: docs/operations.md#orderlywebhookfailing
      - {alertname: OrderlyWebhookFailing, eval_time: 2m}
      - {alertname: OrderlyWebhookFailing, eval_time: 3m, exp_alerts: *webhook}

  - name: a service whose last Pod has gone
    interval: 1m
    input_series:
      - {series: 'up{job="orderly-gateway"}', values: 1x5}
      - {series: 'up{job="orderly-order"}', values: 1x5}
      - {series: 'up{job="orderly-inventory"}', values: 1 1 stale}
      - {series: 'up{job="orderly-payment-callback"}', values: 1x5}
      - {series: 'up{job="orderly-timeout"}', values: 1x5}
    alert_rule_test:
      - {alertname: OrderlyServiceAbsent, eval_time: 2m30s}
      - alertname: OrderlyServiceAbsent
        eval_time: 3m10s
        exp_alerts:
          - exp_labels: {severity: critical, job: orderly-inventory}
            exp_annotations:
              summary: orderly-inventory has no process.
              runbook_url: docs/operations.md#orderlyserviceabsent

  - name: a database that has gone back
    interval: 1m
    input_series:
      - {series: 'orderly_database_gone_back{database="inventory"}', values: 0 1 0}
    alert_rule_test:
      - alertname: OrderlyDatabaseGoneBack
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, database: inventory}
            exp_annotations:
              summary: The database inventory has lost commits, and selling has stopped.
              runbook_url: docs/operations.md#orderlydatabasegoneback
      - {alertname: OrderlyDatabaseGoneBack, eval_time: 2m}

  - name: a certificate near its end, beside a process without one
    interval: 1m
    input_series:
      - {series: 'orderly_tls_certificate_expiry_timestamp_seconds{job="orderly-gateway"}', values: 1209700x3}
      - {series: 'orderly_tls_certificate_expiry_timestamp_seconds{job="orderly-order"}', values: 0x3}
    alert_rule_test:
      - {alertname: OrderlyCertificateExpiring, eval_time: 1m}
      - alertname: OrderlyCertificateExpiring
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, job: orderly-gateway}
            exp_annotations:
              summary: The certificate of orderly-gateway ends within 14 days.
              runbook_url: docs/operations.md#orderlycertificateexpiring
