SELECT id, version, status, document FROM orders WHERE id = ANY ($1::bigint[]) ORDER BY id DESC
