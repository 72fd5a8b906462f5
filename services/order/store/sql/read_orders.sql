SELECT id, version, status, document FROM orders
WHERE id = ANY ($1::bigint[]) AND is_in_shards(id, (SELECT shards FROM ownership WHERE only_row))
ORDER BY id DESC
