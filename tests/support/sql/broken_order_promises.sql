-- $1 the orders, as the admin API lists them. One row for each thing that a settled order database must not show.
WITH shown AS (
    SELECT * FROM jsonb_to_recordset($1::jsonb) AS o (id bigint, status text)
), served AS (
    SELECT id, status FROM orders.orders WHERE orders.is_in_shards(id, (SELECT shards FROM orders.ownership))
), step AS (
    SELECT h.*, lag(to_status, 1, 'reserving') OVER (PARTITION BY order_id ORDER BY version) AS previous_status
    FROM orders.history h WHERE orders.is_in_shards(order_id, (SELECT shards FROM orders.ownership))
)

SELECT format('orders: %s is %s in Postgres and %s in the API', id, o.status, coalesce(shown.status, 'missing'))
FROM served o LEFT JOIN shown USING (id)
WHERE o.status = 'reserving' OR (o.status <> 'rejected' AND o.status::text IS DISTINCT FROM shown.status)

UNION ALL
SELECT format('history: order %s goes from %s after it reached %s', order_id, from_status, previous_status)
FROM step WHERE from_status <> previous_status

UNION ALL
SELECT format('history: order %s is %s, but its history ends at %s', id, status, last_status)
FROM served o, LATERAL (
    SELECT (SELECT to_status FROM orders.history WHERE order_id = o.id ORDER BY version DESC LIMIT 1) AS last_status
) h
WHERE status <> coalesce(last_status, 'reserving')

UNION ALL
SELECT format('dead letter on %s: %s', queue, reason) FROM orders.dead_letter

UNION ALL
SELECT format('outbox: %s envelopes for %s have no receipt', count(*), queue) FROM orders.outbox GROUP BY queue
LIMIT 20
