SELECT id, order_id, status, amount, currency, :pay_prefix || token AS pay_url FROM payment
WHERE :order_id IS NULL OR order_id = :order_id
ORDER BY rowid
