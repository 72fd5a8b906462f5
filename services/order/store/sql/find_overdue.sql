-- Looks at up to $3 orders with ids between $1 and $2, and returns those still reserving, and the last one.
WITH seen AS (SELECT id, status FROM orders WHERE id > $1::bigint AND id < $2::bigint ORDER BY id LIMIT $3::bigint)
SELECT id, status = 'reserving' AS is_reserving, (SELECT count(*) FROM seen) AS seen FROM seen
WHERE status = 'reserving' OR id = (SELECT max(id) FROM seen)
ORDER BY id
