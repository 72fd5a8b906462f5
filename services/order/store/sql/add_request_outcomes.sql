-- An envelope that comes again after the inbox has forgotten it finds its place taken, and the first outcome stands.
INSERT INTO request (envelope_id, first_position, outcomes)
SELECT * FROM unnest($1::bytea[], $2::bigint[], $3::bytea[])
ON CONFLICT DO NOTHING
