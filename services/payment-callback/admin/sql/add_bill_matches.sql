INSERT INTO bill_sighting (reference, refund_id, payment_id, provider)
SELECT *, $4::text FROM unnest($1::text[], $2::text[], $3::text[]) ORDER BY 1, 2, 3
ON CONFLICT DO NOTHING
