-- One slot and one sender for the changes, and two of each for copying tables.
SELECT problem FROM (VALUES
    (current_setting('wal_level') <> 'logical',
     format('wal_level is %s. Set it to logical, and restart Postgres', current_setting('wal_level'))),
    (current_setting('max_replication_slots')::integer - (SELECT count(*) FROM pg_replication_slots) < 3,
     'fewer than 3 replication slots are free. Raise max_replication_slots'),
    (current_setting('max_wal_senders')::integer - (SELECT count(*) FROM pg_stat_replication) < 3,
     'fewer than 3 WAL senders are free. Raise max_wal_senders')
) AS checked (is_so, problem) WHERE is_so
