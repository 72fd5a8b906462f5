SELECT FROM webhook WHERE id = ANY ($1::bigint[]) ORDER BY id FOR NO KEY UPDATE
