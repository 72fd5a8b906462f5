-- Of the webhook $1, which is locked: the delivery $2; or without one those that failed, and those that were delivered
-- since $3, after the id $5. At most $4 of each.
UPDATE delivery SET status = 'pending', changed_at = now(), failures = 0
WHERE id = ANY (ARRAY(
    SELECT id FROM delivery WHERE id = $2::bigint AND webhook_id = $1::bigint AND status <> 'pending'
    UNION ALL
    (SELECT id FROM delivery WHERE $2::bigint = 0 AND webhook_id = $1::bigint AND status = 'failed'
         AND created_at >= coalesce($3::timestamptz, 'epoch') ORDER BY id LIMIT $4::bigint)
    UNION ALL
    (SELECT id FROM delivery WHERE $2::bigint = 0 AND webhook_id = $1::bigint AND status = 'delivered'
         AND created_at >= $3::timestamptz AND id > $5::bigint ORDER BY id LIMIT $4::bigint)
))
RETURNING id, webhook_id, line
