-- In the order in which the payment service locks. A new charge needs its attempt's lock.
SELECT FROM attempt WHERE order_id = ANY ($1::bigint[]) ORDER BY id FOR UPDATE
