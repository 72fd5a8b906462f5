-- Looks at up to $3 orders with ids between $1 and $2, and returns those still reserving, and the last one.
WITH seen AS (
    SELECT id, status = 'reserving' AND is_in_shards(id, (SELECT shards | frozen FROM ownership WHERE only_row))
               AS is_reserving
    FROM orders WHERE id > $1::bigint AND id < $2::bigint ORDER BY id LIMIT $3::bigint
)
SELECT id, is_reserving, (SELECT count(*) FROM seen) AS seen FROM seen
WHERE is_reserving OR id = (SELECT max(id) FROM seen)
ORDER BY id
