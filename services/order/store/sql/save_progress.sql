UPDATE progress SET position = $2::bigint WHERE job = $1::text
