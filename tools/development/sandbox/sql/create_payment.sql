INSERT INTO payment (id, status, token, order_id, amount, currency, description, return_url)
VALUES (:id, 'pending', :token, :order_id, :amount, :currency, :description, :return_url)
ON CONFLICT (id) DO NOTHING
