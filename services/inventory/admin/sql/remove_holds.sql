-- Row by row: $1 an order that is gone, $2 one of its sellers. After an interrupted run, only its SKUs still name those.
-- One statement, so that holds and archived sales add up to the SKU's count at every moment.
WITH holds AS MATERIALIZED (
    SELECT order_id, sku, state, uses_allowance FROM reconcile_hold WHERE order_id = ANY ($1::bigint[])
), removed AS (
    DELETE FROM hold WHERE state <> 'held' AND ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM hold WHERE order_id = holds.order_id AND sku = holds.sku)
        FROM holds WHERE NOT uses_allowance
    ))
    RETURNING sku, state, quantity - restocked AS units
), unlisted AS (
    DELETE FROM seller_order WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM seller_order WHERE seller = listed.seller AND order_id = listed.order_id)
        FROM (SELECT * FROM unnest($1::bigint[], $2::text[])
              UNION SELECT order_id, (SELECT seller FROM sku WHERE sku = holds.sku) FROM holds
        ) AS listed (order_id, seller)
        WHERE seller <> ''
    ))
)
INSERT INTO archived_sale (sku, units)
SELECT sku, sum(units) FROM removed WHERE state = 'sold' GROUP BY sku ORDER BY sku
ON CONFLICT (sku) DO UPDATE SET units = archived_sale.units + excluded.units
