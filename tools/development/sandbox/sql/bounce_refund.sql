UPDATE refund SET status = 'bounced', reason = 'The buyer''s bank sent the money back.', bounced_at = :now
WHERE id = :id AND status = 'succeeded'
RETURNING id, status, reason
