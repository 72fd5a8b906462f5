-- Those of the orders $1 whose money is still being dealt with, or has moved since $2.
SELECT order_id FROM attempt WHERE order_id = ANY ($1::bigint[]) AND due_at IS NOT NULL
UNION ALL
SELECT order_id FROM reconcile_money
WHERE order_id = ANY ($1::bigint[]) AND coalesce(booked_at, 'infinity') >= $2::timestamptz
UNION ALL
SELECT order_id FROM exception WHERE status = 'open' AND order_id = ANY ($1::bigint[])
