SELECT money.*,
       (SELECT true FROM reconcile_exception AS queued
        WHERE kind IN ('wrong_amount', 'too_many_charges') AND queued.payment_id = money.payment_id
          AND queued.refund_id = '' AND queued.provider = money.provider AND queued.reference = money.reference
        LIMIT 1) AS is_queued
FROM unnest($1::bigint[], $2::bigint[]) AS wanted (first, last), LATERAL (
    SELECT order_id, provider, payment_id, reference, refund_id, status, amount, currency, is_automatic, booked_at,
           is_overruled, is_outside, dispute_reports
    FROM reconcile_money WHERE order_id BETWEEN first AND last OFFSET 0
) AS money
