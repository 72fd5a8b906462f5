INSERT INTO payment (id, status) VALUES (:id, 'closed')
ON CONFLICT (id) DO UPDATE SET status = 'closed' WHERE status = 'pending'
