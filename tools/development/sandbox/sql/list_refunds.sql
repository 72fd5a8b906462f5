SELECT refund.id, payment_id, order_id, reference, refund.amount, refund.currency, refund.status
FROM refund LEFT JOIN payment ON payment.id = payment_id
WHERE :order_id IS NULL OR order_id = :order_id
ORDER BY refund.rowid
