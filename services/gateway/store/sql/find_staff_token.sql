SELECT name, array_to_string(scopes, ',') AS scopes FROM staff_token
WHERE digest = $1::bytea AND revoked_at IS NULL AND coalesce(expires_at > now(), true)
