-- $1 the order, then the page. The creation has no row of its own, and is always version 1.
SELECT * FROM (
    SELECT version AS id, at, from_status, to_status, source, reason, actor FROM history WHERE order_id = $1::bigint
    UNION ALL
    SELECT 1, NULL, NULL, 'reserving', NULL, 'placed', NULL
) AS entries
WHERE id < $2::bigint ORDER BY id DESC LIMIT $3::bigint
