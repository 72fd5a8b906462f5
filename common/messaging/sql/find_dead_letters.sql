-- $1 the lowest id, $2 the highest, $3 the most rows.
SELECT id, queue, reason, body, created_at FROM dead_letter
WHERE id BETWEEN $1::bigint AND $2::bigint ORDER BY id LIMIT $3::bigint
