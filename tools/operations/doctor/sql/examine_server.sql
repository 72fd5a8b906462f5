-- $1 this machine's time in milliseconds, $2 the connections that Orderly may need on this server.
SELECT is_grave::integer, finding FROM (
    SELECT abs(extract(epoch FROM clock_timestamp()) - $1::bigint / 1000.0) AS skew,
           current_setting('max_connections')::integer - current_setting('superuser_reserved_connections')::integer AS slots,
           (SELECT sum(numbackends) FROM pg_stat_database) AS used
) AS server, LATERAL (VALUES
    (current_setting('server_version_num')::integer < 150000, true,
     format('Postgres is %s. Upgrade it to 15 or later.', current_setting('server_version'))),
    (current_setting('fsync') = 'off', true, 'fsync is off, so a power cut can lose orders. Turn it on.'),
    (current_setting('synchronous_commit') = 'off', true,
     'synchronous_commit is off, so a crash can lose orders that buyers were told of. Turn it on.'),
    (current_setting('full_page_writes') = 'off', false,
     'full_page_writes is off. Turn it on, unless the storage cannot tear a page.'),
    (current_setting('autovacuum') = 'off', true, 'autovacuum is off, so queues slow down. Turn it on.'),
    (EXISTS (SELECT FROM pg_stat_replication WHERE application_name NOT LIKE 'orderly\_move%')
     AND (current_setting('synchronous_standby_names') = '' OR current_setting('synchronous_commit') = 'local'), false,
     'No standby is synchronous, so a failover can lose orders and stop the sale. Set synchronous_standby_names.'),
    (skew > 2, skew > 30, format('Its clock is %s s from this machine''s. Run NTP on both.', round(skew))),
    (slots < $2::integer, true,
     format('It allows %s connections, and Orderly may need %s. Raise max_connections.', slots, $2::integer)),
    (used > slots * 0.8, false, format('%s of its %s connections are in use. Raise max_connections.', used, slots))
) AS checked (is_so, is_grave, finding) WHERE is_so
