-- Up to $1 that have been pending for three days. The webhooks are locked.
UPDATE delivery SET status = 'failed', changed_at = now(), due_at = NULL, is_leased = false
WHERE id = ANY (ARRAY(
    SELECT id FROM delivery WHERE status = 'pending' AND changed_at < now() - interval '3 days'
    ORDER BY changed_at LIMIT $1::bigint FOR NO KEY UPDATE SKIP LOCKED
))
RETURNING webhook_id, line
