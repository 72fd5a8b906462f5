DELETE FROM refund_request WHERE order_id = ANY ($1::bigint[])
