UPDATE audit SET reason = $2::text WHERE id = $1::bigint
