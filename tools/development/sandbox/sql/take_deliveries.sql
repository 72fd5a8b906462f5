UPDATE delivery SET due_at = NULL
WHERE id IN (SELECT id FROM delivery WHERE due_at <= :now ORDER BY due_at LIMIT :room)
RETURNING id, webhook_id, body, failures
