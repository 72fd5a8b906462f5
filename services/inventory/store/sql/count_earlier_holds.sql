-- $1 a locked SKU, $2 an order id, $3 about how many holds to look at below it. No index finds a SKU's holds, since
-- every order would pay for that. Returns where to go on, or NULL at the end.
WITH bound AS (
    SELECT (SELECT order_id FROM hold WHERE order_id < $2::bigint ORDER BY order_id DESC OFFSET $3::bigint LIMIT 1) AS id
), marked AS (
    UPDATE hold SET counted = true
    WHERE order_id < $2::bigint AND order_id >= (SELECT coalesce(id, 0) FROM bound)
      AND sku || '' = $1::text AND state <> 'released' AND NOT counted
)
UPDATE sku SET uncounted_below = (SELECT id FROM bound) WHERE sku = $1::text
RETURNING uncounted_below
