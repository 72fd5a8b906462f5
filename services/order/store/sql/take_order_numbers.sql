SELECT nextval('order_number') AS number FROM generate_series(1, $1::bigint)
