-- Up to $2 SKUs after $1, or one row without a SKU. One statement sees counts, ledger and holds at the same moment.
WITH stock AS MATERIALIZED (SELECT * FROM reconcile_stock WHERE sku > $1::text)
SELECT skus, uneven.* FROM (SELECT count(*) AS skus FROM stock) AS everything LEFT JOIN (
    SELECT * FROM stock WHERE (available + reserved + sold, reserved, sold, overdue) <> (stocked, held, kept, 0)
    ORDER BY sku LIMIT $2::bigint
) AS uneven ON true
ORDER BY sku
