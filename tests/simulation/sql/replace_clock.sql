-- Makes Postgres's own functions of time read the simulator's clock, a file, so that no statement of a service differs.
CREATE SCHEMA simulation;
CREATE FUNCTION simulation.now() RETURNS timestamptz STABLE LANGUAGE plpgsql AS $$
BEGIN
    RETURN 'epoch'::timestamptz + interval '1 ms' *
        (pg_read_file(current_setting('simulation.clock'), 0, 13)::bigint + current_setting('simulation.skew')::bigint);
END $$;

DO $$
DECLARE name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['now', 'clock_timestamp', 'statement_timestamp', 'transaction_timestamp'] LOOP
        EXECUTE format('ALTER FUNCTION pg_catalog.%I() RENAME TO %I', name, 'real_' || name);
        EXECUTE format('CREATE FUNCTION pg_catalog.%I() RETURNS timestamptz STABLE RETURN simulation.now()', name);
    END LOOP;
END $$
