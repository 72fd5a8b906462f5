-- The order service's own role can run this.
SELECT o.number, o.shards, o.frozen, o.version,
       m.name, m.shards AS moving, m.source, m.target, m.step, m.is_in_doubt::integer, m.is_aborting::integer,
       -- From the statistics, since asking for a table's size would wait for its locks.
       (SELECT sum(relpages::bigint) * current_setting('block_size')::bigint FROM pg_class
        WHERE relnamespace = 'orders'::regnamespace) AS bytes,
       (SELECT pg_current_wal_lsn() - min(restart_lsn) FROM pg_replication_slots
        WHERE slot_name = m.name OR slot_name LIKE m.copy_slots) AS wal_bytes,
       EXISTS (SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database
               WHERE d.datname = current_database() AND locktype = 'advisory' AND granted
                 AND classid = 'orders.shard_move'::regclass)::integer AS has_mover
FROM orders.ownership o LEFT JOIN orders.shard_move m ON true
