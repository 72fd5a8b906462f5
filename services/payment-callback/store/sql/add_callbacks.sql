-- Returns those that are new. A copy that another replica is storing is waited for, in key order.
INSERT INTO callback (provider, id, body)
SELECT * FROM unnest($1::text[], $2::text[], $3::bytea[]) ORDER BY 1, 2
ON CONFLICT DO NOTHING
RETURNING provider, id
