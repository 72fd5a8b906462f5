-- Hosts grant the right to it in different ways.
SELECT pg_drop_replication_slot(slot_name)
FROM pg_create_physical_replication_slot('orderly_trial_' || pg_backend_pid(), false, true)
