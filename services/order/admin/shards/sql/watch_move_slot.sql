-- No row if the slot is gone, or the WAL that it needs.
SELECT confirmed_flush_lsn - '0/0' AS position, pg_current_wal_lsn() - confirmed_flush_lsn AS bytes_behind
FROM pg_replication_slots JOIN shard_move ON slot_name = name WHERE wal_status <> 'lost'
