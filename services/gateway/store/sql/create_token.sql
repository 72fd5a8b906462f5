-- $1 digest, $2 name, $3 scopes separated by commas, $4 its end. No row if a token that is not revoked has that name.
INSERT INTO staff_token (digest, name, scopes, expires_at)
VALUES ($1::bytea, $2::text, string_to_array($3::text, ','), $4::timestamptz)
ON CONFLICT DO NOTHING RETURNING name, array_to_string(scopes, ',') AS scopes, created_at, expires_at, revoked_at
