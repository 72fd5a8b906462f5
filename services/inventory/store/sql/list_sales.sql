SELECT id, document FROM sale WHERE name IS NOT NULL AND id < $1::bigint ORDER BY id DESC LIMIT $2::bigint
