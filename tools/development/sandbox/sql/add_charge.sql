INSERT INTO charge (reference, payment_id, amount, currency, charged_at)
VALUES (:reference, :id, :amount, :currency, :now)
