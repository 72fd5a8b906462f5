-- $1 seller, $2 a status or '', $3 the lowest id, then the page.
SELECT order_id AS id FROM seller_order
WHERE seller = $1::text AND $2::text IN ('', status) AND order_id >= $3::bigint AND order_id < $4::bigint
ORDER BY order_id DESC LIMIT $5::bigint
