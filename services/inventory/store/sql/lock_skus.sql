-- $1 SKUs. Every writer locks in this order, so none can deadlock.
SELECT * FROM sku WHERE sku = ANY ($1::text[]) ORDER BY sku FOR NO KEY UPDATE
