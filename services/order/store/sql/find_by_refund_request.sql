-- $1 the lowest id, then the page.
SELECT order_id AS id FROM refund_request WHERE order_id >= $1::bigint AND order_id < $2::bigint
  AND is_in_shards(order_id, (SELECT shards FROM ownership WHERE only_row))
ORDER BY order_id DESC LIMIT $3::bigint
