SELECT FROM webhook
WHERE EXISTS (SELECT FROM delivery WHERE status = 'pending' AND changed_at < now() - interval '3 days')
ORDER BY id FOR NO KEY UPDATE
