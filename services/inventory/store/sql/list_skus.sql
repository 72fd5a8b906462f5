SELECT * FROM sku WHERE id < $1::bigint ORDER BY id DESC LIMIT $2::bigint
