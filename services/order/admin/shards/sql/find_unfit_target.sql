SELECT problem FROM (VALUES
    (current_setting('max_logical_replication_workers')::integer - (SELECT count(pid) FROM pg_stat_subscription) < 2,
     'fewer than 2 replication workers are free. Raise max_logical_replication_workers'),
    (NOT coalesce(pg_has_role(to_regrole('pg_create_subscription'), 'USAGE'), true),
     format('%I cannot subscribe. Run: GRANT pg_create_subscription TO %1$I', current_user)),
    ((SELECT retired_databases >> number & 1 = 1 FROM ownership), 'it is retired. Remove its URL'),
    (current_setting('max_sync_workers_per_subscription')::integer = 0,
     'max_sync_workers_per_subscription is 0. Raise it'),
    (current_setting('max_replication_slots')::integer < 3, 'max_replication_slots is below 3. Raise it')
) AS checked (is_so, problem) WHERE is_so
