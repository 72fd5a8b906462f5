SELECT unnest(scopes) AS scope FROM staff_token WHERE name = $1::text AND revoked_at IS NULL
