-- A replayed dead letter finds its place taken, and the first outcome stands.
INSERT INTO request (envelope_id, first_position, outcomes)
SELECT * FROM unnest($1::bytea[], $2::bigint[], $3::bytea[])
ON CONFLICT DO NOTHING
