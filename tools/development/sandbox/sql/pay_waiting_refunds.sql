UPDATE refund SET status = 'succeeded', reason = NULL, paid_at = :now WHERE status IN ('pending', 'needs_attention')
RETURNING id, status, reason
