INSERT INTO delivery (webhook_id, body, due_at) VALUES (:webhook_id, :body, :due_at)
