SELECT name, array_to_string(scopes, ',') AS scopes, created_at, expires_at, revoked_at FROM staff_token
ORDER BY name, created_at
