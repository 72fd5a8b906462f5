SELECT id FROM orders WHERE id < $1::bigint ORDER BY id DESC LIMIT $2::bigint
