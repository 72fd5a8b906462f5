-- The last order of the $2 rows that follow order $1, and the last of all.
SELECT max(order_id) AS page_end, (SELECT max(order_id) FROM reconcile_money) AS newest
FROM (SELECT order_id FROM reconcile_money WHERE order_id > $1::bigint ORDER BY order_id LIMIT $2::bigint) AS page
