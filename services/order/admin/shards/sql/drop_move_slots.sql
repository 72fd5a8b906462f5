-- Fails with object_in_use until their senders have left.
SELECT pg_terminate_backend(active_pid)
FROM pg_replication_slots JOIN shard_move ON slot_name = name OR slot_name LIKE copy_slots WHERE active;
SELECT pg_drop_replication_slot(slot_name)
FROM pg_replication_slots JOIN shard_move ON slot_name = name OR slot_name LIKE copy_slots;
