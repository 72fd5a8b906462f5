-- No unit is stranded: holds match unpaid orders exactly.
WITH needed AS (
    SELECT id AS order_id, sku, quantity FROM accepted JOIN line USING (buyer) WHERE is_unpaid
), held AS (
    SELECT order_id, sku::text COLLATE "default", quantity FROM inventory.hold WHERE state = 'held'
)
SELECT buyer, format('order %s needs %s of %s held, but has %s', order_id, coalesce(needed.quantity, 0), sku,
                     coalesce(held.quantity, 0))
FROM needed FULL JOIN held USING (order_id, sku) LEFT JOIN orders ON id = order_id
WHERE needed.quantity IS DISTINCT FROM held.quantity

UNION ALL
SELECT NULL, format('%s has %s reserved, but unpaid orders need %s', sku, reserved, coalesce(units, 0))
FROM inventory.sku LEFT JOIN (SELECT sku, sum(quantity) AS units FROM needed GROUP BY sku) n USING (sku)
WHERE reserved <> coalesce(units, 0)

UNION ALL
SELECT buyer, format('order %s is still %s, long after its pay window', id, status) FROM expiring
LIMIT 10;
