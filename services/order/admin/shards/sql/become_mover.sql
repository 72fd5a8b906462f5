SET search_path = orders;
SET default_transaction_isolation = 'read committed';
SET synchronous_commit = on;
SET jit = off;
SET orderly.is_mover = on; -- for the triggers guard_mover and guard_history

-- CREATE SUBSCRIPTION quotes a password. An administrator who is no superuser may not be allowed to keep it out of the log.
DO $$
DECLARE setting text[];
BEGIN
    FOREACH setting SLICE 1 IN ARRAY '{{log_statement, none}, {log_min_error_statement, panic}, {log_min_duration_statement, -1},
        {log_min_duration_sample, -1}, {log_transaction_sample_rate, 0}, {log_parameter_max_length, 0},
        {pg_stat_statements.track_utility, off}}'::text[] LOOP
        IF has_parameter_privilege(setting[1], 'SET') THEN
            PERFORM set_config(setting[1], setting[2], false);
        END IF;
    END LOOP;
END $$;

-- A mover that dies or stalls loses its sessions, and with them its lock and its means of writing.
SET client_connection_check_interval = '500ms';
SET idle_session_timeout = '1min';
SET idle_in_transaction_session_timeout = '1min';
SET statement_timeout = '20s';

SET lock_timeout = 0;
SET LOCAL lock_timeout = '2s';
SELECT pg_advisory_lock('shard_move'::regclass::integer, 0);
