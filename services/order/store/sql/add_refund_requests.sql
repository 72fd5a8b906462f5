INSERT INTO refund_request (order_id) SELECT * FROM unnest($1::bigint[]) ON CONFLICT DO NOTHING
