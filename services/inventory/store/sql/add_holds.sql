INSERT INTO hold (order_id, sku, restocked, counted, state, buyer, quantity)
SELECT * FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::boolean[], $5::text[], $6::text[], $7::bigint[])
