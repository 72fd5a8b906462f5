-- $1 the webhook, $2 a status or '', then the page.
SELECT page.* FROM unnest(ARRAY['pending', 'delivered', 'failed']) AS wanted, LATERAL (
    SELECT id, status, event_id, event_type, events, calls, last_result, created_at, changed_at, due_at FROM delivery
    WHERE webhook_id = $1::bigint AND status = wanted AND id < $3::bigint ORDER BY id DESC LIMIT $4::bigint
) AS page
WHERE $2::text IN ('', wanted) ORDER BY id DESC LIMIT $4::bigint
