-- A key makes at most one order, and repeating it returns that order.
SELECT buyer, format('has %s orders under one key', count(*)) FROM accepted GROUP BY buyer HAVING count(*) > 1

UNION ALL
SELECT buyer, format('was given order %s, which is not an order of theirs', order_id)
FROM request r
WHERE order_id IS NOT NULL AND NOT EXISTS (SELECT FROM accepted WHERE id = r.order_id AND buyer = r.buyer)

UNION ALL
SELECT buyer, format('had order %s, yet a repeat was refused as %s', first.order_id, repeat.refusal)
FROM request first JOIN request repeat USING (buyer)
WHERE first.order_id IS NOT NULL AND repeat.refusal IS NOT NULL AND repeat.sent_at >= first.ended_at
LIMIT 10;
