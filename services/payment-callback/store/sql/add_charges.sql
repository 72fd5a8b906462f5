INSERT INTO charge (payment_id, reference, order_id, provider, amount, currency)
SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[], $4::text[], $5::bigint[], $6::text[])
