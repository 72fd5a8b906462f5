-- $1 name. No row if every token of that name is revoked.
UPDATE staff_token SET revoked_at = now() WHERE name = $1::text AND revoked_at IS NULL
RETURNING name, array_to_string(scopes, ',') AS scopes, created_at, expires_at, revoked_at
