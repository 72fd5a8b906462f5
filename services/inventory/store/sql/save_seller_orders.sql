-- Messages come in any order; the highest version wins.
INSERT INTO seller_order (seller, order_id, version, status)
SELECT DISTINCT ON (seller, order_id) *
FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::text[]) AS new (seller, order_id, version, status)
ORDER BY seller, order_id, version DESC
ON CONFLICT (seller, order_id) DO UPDATE SET version = excluded.version, status = excluded.status
WHERE seller_order.version < excluded.version
