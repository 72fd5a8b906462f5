-- $1 provider, $2 the most rows, $3 the lease in milliseconds. Replicas skip each other's rows.
UPDATE attempt
SET calls = calls + 1, is_leased = true, due_at = statement_timestamp() + $3::bigint * interval '1 ms',
    -- Until a call may have made something, its terms can still change.
    called_at = CASE WHEN calls = refused_calls THEN now() ELSE called_at END,
    expires_at = expires_at + CASE
        WHEN calls = refused_calls AND gains_time AND now() >= created_at + interval '500 ms'
        THEN now() - coalesce(called_at, created_at) ELSE interval '0' END
WHERE id = ANY (ARRAY(
    SELECT id FROM attempt
    WHERE provider = $1::text AND is_urgent AND close_requested_at IS NULL AND due_at <= statement_timestamp()
    ORDER BY due_at LIMIT $2::bigint FOR NO KEY UPDATE SKIP LOCKED
))
RETURNING *, statement_timestamp() AS now
