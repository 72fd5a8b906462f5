-- Paid from $1 to before $2, $3 a status or '', $4 the lowest id, then the page.
SELECT order_id AS id FROM reported_order
WHERE order_id < $5::bigint AND order_id >= (
        SELECT greatest(coalesce(min(first_order_id), $5::bigint), $4::bigint) FROM sales
        WHERE span = 'quarter' AND at > $1::timestamptz - interval '15 min' AND at < $2::timestamptz)
  AND paid_at >= $1::timestamptz AND paid_at < $2::timestamptz
  AND ($3::text = '' OR (SELECT status FROM orders WHERE id = order_id) = $3::text)
  AND is_in_shards(order_id, (SELECT shards FROM ownership WHERE only_row))
ORDER BY order_id DESC LIMIT $6::bigint
