UPDATE audit SET status = $2::bigint WHERE id = $1::bigint
