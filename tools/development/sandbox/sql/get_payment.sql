SELECT id, order_id, status, amount, currency, :pay_prefix || token AS pay_url FROM payment WHERE id = :id
