SELECT (SELECT count(*) FROM pg_subscription_rel WHERE srsubid = s.oid AND srsubstate <> 'r') AS tables_left,
       (SELECT count(pid) FROM pg_stat_subscription WHERE subid = s.oid) AS workers,
       (SELECT apply_error_count + sync_error_count FROM pg_stat_subscription_stats WHERE subid = s.oid) AS errors,
       (SELECT sum(tuples_processed) FROM pg_stat_progress_copy JOIN pg_stat_subscription USING (pid)
        WHERE subid = s.oid) AS rows
FROM pg_subscription s JOIN shard_move ON subname = name
