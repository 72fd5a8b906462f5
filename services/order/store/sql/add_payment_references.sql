INSERT INTO payment_reference (reference, order_id) SELECT * FROM unnest($1::text[], $2::bigint[])
ON CONFLICT DO NOTHING
