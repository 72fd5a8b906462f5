-- $1 the reference, $2 the lowest id, then the page.
SELECT order_id AS id FROM payment_reference
WHERE reference = $1::text AND order_id >= $2::bigint AND order_id < $3::bigint
  AND is_in_shards(order_id, (SELECT shards FROM ownership WHERE only_row))
ORDER BY order_id DESC LIMIT $4::bigint
