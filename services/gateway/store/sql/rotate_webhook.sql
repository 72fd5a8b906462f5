UPDATE webhook SET old_secret = secret, secret = $2::text, rotated_at = now() WHERE id = $1::bigint
