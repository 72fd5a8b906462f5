-- $1 the oldest envelope id to keep, $2 the most rows to delete.
WITH forgotten AS (DELETE FROM crash WHERE envelope_id < $1::bytea AND EXISTS (
    SELECT FROM inbox WHERE envelope_id = crash.envelope_id OFFSET 0
))
DELETE FROM inbox WHERE envelope_id = ANY (ARRAY(
    SELECT envelope_id FROM inbox WHERE envelope_id < $1::bytea
    ORDER BY envelope_id LIMIT $2::bigint FOR UPDATE SKIP LOCKED
))
