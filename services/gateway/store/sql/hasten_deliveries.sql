UPDATE delivery SET due_at = now() WHERE id = ANY (ARRAY(
    SELECT id FROM delivery WHERE webhook_id = $1::bigint AND due_at > now() AND NOT is_leased ORDER BY due_at LIMIT $2::bigint
))
