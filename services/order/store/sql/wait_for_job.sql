-- The same lock as in take_job.sql.
SELECT pg_advisory_xact_lock('progress'::regclass::integer, hashtext($1::text))
