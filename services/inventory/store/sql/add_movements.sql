INSERT INTO movement (sku, at, units) SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::bigint[])
