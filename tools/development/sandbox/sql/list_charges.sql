SELECT payment_id, order_id, reference, charge.amount, charge.currency,
       (SELECT coalesce(sum(amount), 0) FROM refund WHERE reference = charge.reference AND status = 'succeeded')
           AS refunded
FROM charge JOIN payment ON payment.id = payment_id
WHERE :order_id IS NULL OR order_id = :order_id
ORDER BY charge.rowid
