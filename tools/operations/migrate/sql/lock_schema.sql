-- $1 schema. A second run waits here, and then finds nothing left to do.
SELECT pg_advisory_xact_lock(hashtextextended('orderly migrate ' || $1::text, 0));
