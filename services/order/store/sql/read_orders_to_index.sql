SELECT id, version, status, document, (SELECT figures FROM reported_order WHERE order_id = id) FROM orders
WHERE id = ANY ($1::bigint[]) AND is_in_shards(id, (SELECT shards FROM ownership WHERE only_row))
