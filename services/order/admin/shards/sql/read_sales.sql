-- $1 how many rows to skip.
SELECT json_agg(page) AS rows FROM (TABLE sales ORDER BY span, at, sku, currency OFFSET $1::bigint LIMIT 20000) AS page
HAVING count(*) > 0
