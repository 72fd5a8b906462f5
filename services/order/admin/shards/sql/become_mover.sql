SET search_path = orders;
SET default_transaction_isolation = 'read committed';
SET synchronous_commit = on;
SET jit = off;
SET orderly.checks_migrations = on; -- for the trigger guard_mover
SET session_replication_role = replica; -- triggers guard changes to orders; a mover only deletes copies

-- CREATE SUBSCRIPTION quotes a password.
SET log_statement = none;
SET log_min_error_statement = panic;
SET log_min_duration_statement = -1;
SET log_min_duration_sample = -1;
SET log_transaction_sample_rate = 0;
SET log_parameter_max_length = 0;
SET pg_stat_statements.track_utility = off;

-- A mover that dies or stalls loses its sessions, and with them its lock and its means of writing.
SET client_connection_check_interval = '500ms';
SET idle_session_timeout = '1min';
SET idle_in_transaction_session_timeout = '1min';
SET statement_timeout = '20s';

SET lock_timeout = 0;
SET LOCAL lock_timeout = '2s';
SELECT pg_advisory_lock('shard_move'::regclass::integer, 0);
