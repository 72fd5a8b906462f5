-- Refunds that are under way keep their share.
SELECT amount - (SELECT coalesce(sum(amount), 0) FROM refund
                 WHERE reference = :reference AND status NOT IN ('failed', 'bounced')) AS amount
FROM charge WHERE reference = :reference AND payment_id = :payment_id AND currency = :currency
