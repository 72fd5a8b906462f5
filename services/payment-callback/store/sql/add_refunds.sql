-- Returns those that are new.
INSERT INTO refund (id, order_id, payment_id, provider, reference, amount, currency, is_automatic, trace, asked_by)
SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::bigint[], $7::text[],
                     $8::boolean[], $9::bytea[], $10::bigint[])
ORDER BY 1
ON CONFLICT DO NOTHING
RETURNING id, order_id, is_automatic, trace
