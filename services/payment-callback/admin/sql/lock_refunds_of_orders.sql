SELECT FROM refund WHERE order_id = ANY ($1::bigint[]) ORDER BY id FOR UPDATE
