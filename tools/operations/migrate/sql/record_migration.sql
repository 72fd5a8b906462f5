-- $1 name. No row if it was applied before.
INSERT INTO migration (name) VALUES ($1::text) ON CONFLICT DO NOTHING RETURNING name;
