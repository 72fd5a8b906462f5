INSERT INTO sale (name, document) VALUES ($1::text, '') RETURNING id
