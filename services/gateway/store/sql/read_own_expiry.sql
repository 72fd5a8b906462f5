SELECT expires_at FROM staff_token WHERE name = $1::text AND revoked_at IS NULL
