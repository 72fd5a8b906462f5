SELECT * FROM (SELECT * FROM sku WHERE sku = ANY ($1::text[]) OFFSET 0) AS named
WHERE id < $2::bigint ORDER BY id DESC LIMIT $3::bigint
