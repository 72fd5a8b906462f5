-- Only a refund that matches a charge can be paid, so every value here is free of commas and quotes.
SELECT * FROM (
    SELECT 'charge' AS type, payment_id, '' AS refund_id, reference, amount, currency, charged_at AS at FROM charge
    UNION ALL
    SELECT 'refund', payment_id, id, reference, amount, currency, paid_at FROM refund
    UNION ALL
    SELECT 'bounce', payment_id, id, reference, amount, currency, bounced_at FROM refund
    UNION ALL
    SELECT 'dispute', payment_id, '', reference, dispute.amount, currency, taken_at FROM dispute JOIN charge USING (reference)
    UNION ALL
    SELECT 'dispute_reversal', payment_id, '', reference, dispute.amount, currency, returned_at
    FROM dispute JOIN charge USING (reference)
)
WHERE at >= :from AND at < :to
ORDER BY at
