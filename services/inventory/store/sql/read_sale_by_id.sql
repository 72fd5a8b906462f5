SELECT id, document FROM sale WHERE id = $1::bigint
