-- Every charge ends on a paid order, or refunded, or in the operators' queue. No refund is paid twice.
WITH taken AS (
    SELECT order_id AS id, sum(amount - refunded) AS kept
    FROM sandbox_charge c
    WHERE NOT EXISTS (SELECT FROM payment.exception WHERE reference = c.reference AND kind = 'wrong_amount')
    GROUP BY order_id
), promised AS (
    SELECT buyer, sum(amount) AS returned FROM (SELECT DISTINCT buyer, key, amount FROM refund) r GROUP BY buyer
), balance AS (
    SELECT id, buyer, status, refunded_total, coalesce(kept, 0) AS kept, coalesce(returned, 0) AS returned,
           CASE WHEN is_paid THEN total ELSE 0 END AS paid
    FROM accepted FULL JOIN taken USING (id) LEFT JOIN promised USING (buyer)
)
SELECT buyer, format('order %s is %s and should leave %s with the provider, but leaves %s', id, status, paid - returned,
                     kept)
FROM balance WHERE kept <> paid - returned

UNION ALL
SELECT buyer, format('was promised %s back, but order %s shows %s', returned, id, refunded_total)
FROM balance WHERE refunded_total <> returned

UNION ALL
SELECT buyer, format('has %s refunds under one key', count(DISTINCT id))
FROM refund GROUP BY buyer, key HAVING count(DISTINCT id) > 1

UNION ALL
SELECT buyer, format('was promised refund %s of %s, which the provider did not pay', id, amount)
FROM refund r
WHERE amount > 0
  AND NOT EXISTS (SELECT FROM sandbox_refund WHERE id = r.id AND amount = r.amount AND status = 'succeeded')

-- The sandbox fails only a refund that exceeds its charge, which is how a second one would show.
UNION ALL
SELECT buyer, format('refund %s is %s at the provider', r.id, r.status)
FROM sandbox_refund r LEFT JOIN accepted a ON a.id = order_id WHERE r.status <> 'succeeded'

UNION ALL
SELECT buyer, format('paid %s, which the provider''s records lack', payment_id)
FROM charge c WHERE NOT EXISTS (SELECT FROM sandbox_charge WHERE payment_id = c.payment_id)

UNION ALL
SELECT buyer, format('order %s has the total %s, but its lines cost %s', id, total, cost)
FROM accepted JOIN (SELECT buyer, sum(quantity * price) AS cost FROM line GROUP BY buyer) l USING (buyer)
WHERE total <> cost

UNION ALL
SELECT buyer, format('the operators'' queue has a %s that nobody caused', kind)
FROM payment.exception e LEFT JOIN accepted a ON a.id = e.order_id WHERE kind <> 'wrong_amount' OR amount = total
LIMIT 10;
