-- $1 envelope ids. Returns those not seen before. Key order keeps two replicas with the same duplicates from deadlock.
INSERT INTO inbox (envelope_id)
SELECT id FROM unnest($1::bytea[]) AS id ORDER BY id
ON CONFLICT DO NOTHING
RETURNING envelope_id
