-- $1 the orders and $2 the operators' queue, as the admin API lists them; $3 the sandbox's charges.
-- One row for each thing that a settled system must not show. broken_order_promises.sql has the rest.
WITH shown AS (
    SELECT * FROM jsonb_to_recordset($1::jsonb) AS o (id bigint, status text, currency text, total bigint,
        refunded_total bigint, paid_at text, lines jsonb, payments jsonb, refunds jsonb)
), line AS (
    SELECT o.id AS order_id, o.status IN ('pending_payment', 'paying') AS unpaid, o.paid_at IS NOT NULL AS paid, l.*
    FROM shown o, jsonb_to_recordset(lines) AS l (sku text, quantity bigint, restocked bigint)
), payment AS (
    SELECT p.* FROM shown, jsonb_to_recordset(payments) AS p (id text, provider text, status text, amount bigint)
), refund AS (
    SELECT o.id AS order_id, r.*
    FROM shown o, jsonb_to_recordset(refunds) AS r (id text, payment_id text, status text, amount bigint, automatic bool,
        confirmed bool)
), queued AS (
    SELECT * FROM jsonb_to_recordset($2::jsonb) AS e (kind text, order_id bigint, payment_id text, refund_id text, amount bigint)
), charge AS (
    SELECT * FROM jsonb_to_recordset($3::jsonb) AS c (payment_id text, order_id bigint, amount bigint, currency text,
        refunded bigint)
)

SELECT format('stock: %s has %s available, %s reserved and %s sold, of %s stocked', sku, available, reserved, sold, total)
FROM inventory.sku s, LATERAL (SELECT coalesce(sum(delta), 0) AS total FROM inventory.ledger WHERE sku = s.sku) l
WHERE available + reserved + sold - shortfall <> total OR least(available, reserved, sold) < 0

UNION ALL
SELECT format('stock: %s has %s reserved and %s sold, but its orders make %s and %s', sku, reserved, sold, unpaid, paid)
FROM inventory.sku s, LATERAL (
    SELECT coalesce(sum(quantity) FILTER (WHERE unpaid), 0) + (SELECT coalesce(sum(quantity), 0) FROM inventory.entry
                                                               WHERE sku = s.sku AND status = 'offered') AS unpaid,
           coalesce(sum(quantity - restocked) FILTER (WHERE paid), 0) AS paid
    FROM line WHERE sku = s.sku
) l
WHERE (reserved, sold) <> (unpaid, paid)

UNION ALL
SELECT format('holds: order %s needs %s of %s %s, but has %s %s', order_id, l.units, sku, l.state, h.units, h.state)
FROM (SELECT order_id, sku, quantity - restocked AS units, CASE WHEN paid THEN 'sold' ELSE 'held' END AS state
      FROM line WHERE paid OR unpaid) l
FULL JOIN (SELECT order_id, sku::text COLLATE "default", quantity - restocked AS units, state::text COLLATE "default"
           FROM inventory.hold WHERE state <> 'released') h USING (order_id, sku)
WHERE (l.units, l.state) IS DISTINCT FROM (h.units, h.state)

UNION ALL
SELECT format('money: for payment %s the provider took %s and returned %s; our records say %s and %s', payment_id,
              sum(taken), sum(returned), sum(booked), sum(booked_back))
FROM (
    SELECT payment_id, amount AS taken, refunded AS returned, 0 AS booked, 0 AS booked_back FROM charge
    UNION ALL SELECT id, 0, 0, amount, 0 FROM payment WHERE status = 'succeeded' AND provider <> 'by-hand'
    UNION ALL SELECT payment_id, 0, 0, 0, amount FROM refund WHERE status = 'succeeded' AND NOT confirmed
    UNION ALL SELECT payment_id, 0, 0, amount, 0 FROM queued q -- a charge of the wrong amount
    WHERE kind IN ('wrong_amount', 'too_many_charges', 'unknown_payment')
      AND NOT EXISTS (SELECT FROM payment WHERE id = q.payment_id AND status = 'succeeded')
) entry
GROUP BY payment_id HAVING (sum(taken), sum(returned)) <> (sum(booked), sum(booked_back))

UNION ALL
SELECT format('money: order %s should leave %s with the provider, but leaves %s', id, due, kept)
FROM shown o, LATERAL (
    SELECT CASE WHEN paid_at IS NULL OR payments @> '[{"provider": "by-hand"}]' THEN 0
                ELSE total - (SELECT coalesce(sum(r.amount), 0) FROM refund r WHERE r.order_id = o.id
                              AND r.status = 'succeeded' AND NOT automatic AND NOT confirmed) END AS due,
           coalesce(sum(amount - refunded), 0) AS kept
    FROM charge WHERE order_id = o.id AND currency = o.currency
) c
WHERE kept < due OR (kept > due AND NOT EXISTS (SELECT FROM queued WHERE order_id = o.id))

UNION ALL
SELECT format('money: refund %s of order %s is still pending', id, order_id)
FROM refund r WHERE status = 'pending' AND NOT EXISTS (SELECT FROM queued WHERE refund_id = r.id)

UNION ALL
SELECT format('dead letter on %s: %s', queue, reason)
FROM (TABLE inventory.dead_letter UNION ALL TABLE payment.dead_letter UNION ALL TABLE timeout.dead_letter) letter

UNION ALL
SELECT format('outbox: %s envelopes for %s have no receipt', count(*), queue)
FROM (TABLE inventory.outbox UNION ALL TABLE payment.outbox UNION ALL TABLE timeout.outbox) envelope
GROUP BY queue
LIMIT 20
