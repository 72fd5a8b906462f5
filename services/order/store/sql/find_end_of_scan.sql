-- The last id that find_by_scan.sql looked at, if it stopped short: $1 and $2 the range, $3 the most orders.
SELECT id FROM orders WHERE id >= $1::bigint AND id < $2::bigint ORDER BY id DESC OFFSET $3::bigint - 1 LIMIT 1
