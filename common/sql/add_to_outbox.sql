INSERT INTO outbox (envelope_id, queue, body)
SELECT * FROM unnest($1::bytea[], $2::text[], $3::bytea[])
