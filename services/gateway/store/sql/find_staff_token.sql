SELECT name, $2::text = ANY (scopes) AS has_scope FROM staff_token WHERE digest = $1::bytea AND revoked_at IS NULL
