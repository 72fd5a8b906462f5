-- Every accepted request ends by its deadline, and a refused one never becomes an order.
-- A gateway knows the database's time only from messages, so a deadline may be somewhat early.
\set early_ms 2000
WITH acceptance AS (
    SELECT order_id, (extract(epoch FROM at) * 1000)::bigint AS accepted_at
    FROM history WHERE from_status = 'reserving' AND to_status <> 'rejected'
)
SELECT buyer, format('has order %s, which no request but a refused one can have made', id)
FROM accepted a JOIN acceptance ON order_id = id
WHERE NOT EXISTS (SELECT FROM request WHERE buyer = a.buyer AND refusal IS NULL AND sent_at <= accepted_at)

UNION ALL
SELECT buyer, 'got a 202, and never an outcome'
FROM request WHERE deadline IS NOT NULL AND order_id IS NULL AND refusal IS NULL

UNION ALL
SELECT buyer, format('was still told to wait %s ms after the deadline', last_undecided_at - deadline)
FROM request WHERE last_undecided_at > deadline + :early_ms

UNION ALL
SELECT buyer, format('was given order %s, accepted %s ms after the deadline', order_id, accepted_at - deadline)
FROM request JOIN acceptance USING (order_id) WHERE accepted_at > deadline

UNION ALL
SELECT buyer, format('was promised a deadline %s ms after sending', deadline - sent_at)
FROM request WHERE deadline NOT BETWEEN sent_at + :deadline_ms - :early_ms AND answered_at + :deadline_ms + 10

UNION ALL
SELECT buyer, 'was refused as expired long before any deadline'
FROM expiry JOIN request USING (buyer) GROUP BY buyer
HAVING min(expiry.ended_at) < min(request.sent_at) + :deadline_ms - :early_ms

UNION ALL
SELECT buyer, format('has order %s, which is still undecided', id) FROM orders WHERE status = 'reserving'
LIMIT 10;
