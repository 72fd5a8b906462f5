-- Row by row: $1 a webhook, and $2 its calls in flight. $3 the most for each, and $4 the lease in milliseconds.
-- An endpoint that keeps failing gets one call a second.
UPDATE delivery SET calls = calls + 1, is_leased = true, due_at = statement_timestamp() + $4::bigint * interval '1 ms'
WHERE id = ANY (ARRAY(
    SELECT due.id FROM webhook LEFT JOIN unnest($1::bigint[], $2::bigint[]) AS busy (id, calls) USING (id), LATERAL (
        SELECT id FROM delivery WHERE webhook_id = webhook.id AND due_at <= statement_timestamp() ORDER BY due_at
        LIMIT greatest(CASE WHEN webhook.failures < $3::bigint THEN $3::bigint
                            ELSE (tried_at < now() - interval '1 s')::integer END - coalesce(busy.calls, 0), 0)
        FOR NO KEY UPDATE SKIP LOCKED
    ) AS due
    WHERE NOT is_paused
))
RETURNING id::text, calls, webhook_id, is_batch, body, failures,
    (SELECT url FROM webhook WHERE id = webhook_id),
    (SELECT concat_ws(',', secret, CASE WHEN rotated_at > now() - interval '1 day' THEN old_secret END) AS secrets
     FROM webhook WHERE id = webhook_id)
