INSERT INTO hold (order_id, sku, restocked, counted, state, holder, shipped, returned, buyer, quantity, sale_id)
SELECT * FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::boolean[], $5::text[], $6::bytea[], $7::bigint[],
                     $8::bigint[], $9::text[], $10::bigint[], $11::bigint[])
