-- $1 the oldest envelope id to keep, $2 the most rows to delete.
DELETE FROM inbox WHERE envelope_id = ANY (ARRAY(
    SELECT envelope_id FROM inbox WHERE envelope_id < $1::bytea
    ORDER BY envelope_id LIMIT $2::bigint FOR UPDATE SKIP LOCKED
))
