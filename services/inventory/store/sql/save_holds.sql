-- save_counts.sql explains the ctid.
UPDATE hold SET restocked = new.restocked, counted = new.counted, state = new.state, holder = new.holder,
                shipped = new.shipped, returned = new.returned
FROM unnest($1::bigint[], $2::text[], $3::bigint[], $4::boolean[], $5::text[], $6::bytea[], $7::bigint[], $8::bigint[])
     AS new (order_id, sku, restocked, counted, state, holder, shipped, returned),
     LATERAL (SELECT ctid FROM hold WHERE order_id = new.order_id AND sku = new.sku OFFSET 0) AS found
WHERE hold.ctid = found.ctid
