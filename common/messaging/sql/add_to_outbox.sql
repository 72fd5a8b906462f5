INSERT INTO outbox (envelope_id, queue, body, items)
SELECT * FROM unnest($1::bytea[], $2::text[], $3::bytea[], $4::bigint[])
