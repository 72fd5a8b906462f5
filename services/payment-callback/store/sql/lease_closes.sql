-- $1 provider, $2 the most rows, $3 the lease in milliseconds. Replicas skip each other's rows.
UPDATE attempt
SET calls = calls + 1, is_leased = true, due_at = statement_timestamp() + $3::bigint * interval '1 ms'
WHERE id = ANY (ARRAY(
    SELECT id FROM attempt
    WHERE provider = $1::text AND is_urgent AND close_requested_at IS NOT NULL AND due_at <= statement_timestamp()
    ORDER BY due_at LIMIT $2::bigint FOR NO KEY UPDATE SKIP LOCKED
))
RETURNING *, statement_timestamp() AS now
