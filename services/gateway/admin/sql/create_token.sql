-- $1 digest, $2 name, $3 scopes separated by commas. No row if a live token has that name.
INSERT INTO staff_token (digest, name, scopes) VALUES ($1::bytea, $2::text, string_to_array($3::text, ','))
ON CONFLICT DO NOTHING RETURNING name;
