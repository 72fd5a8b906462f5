SELECT * FROM ledger WHERE sku = $1::text AND id < $2::bigint ORDER BY id DESC LIMIT $3::bigint
