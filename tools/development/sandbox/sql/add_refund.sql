INSERT INTO refund (id, payment_id, reference, amount, currency, status, reason, paid_at)
VALUES (:id, :payment_id, :reference, :amount, :currency, :status, :reason, iif(:status = 'succeeded', :now, NULL))
RETURNING id, status, reason
