-- $1 a job. No row means that another replica is at it. The lock is advisory, so that an idle round writes nothing.
SELECT WHERE pg_try_advisory_xact_lock('progress'::regclass::integer, hashtext($1::text))
