-- Never oversold.
WITH stock AS (
    SELECT sku, available, reserved, sold, adjusted, booked, coalesce(paid, 0) - coalesce(restocked, 0) AS kept
    FROM inventory.sku
    LEFT JOIN (SELECT sku, sum(delta) AS adjusted FROM adjustment GROUP BY sku) a USING (sku)
    LEFT JOIN (SELECT sku, sum(delta) AS booked FROM inventory.ledger GROUP BY sku) b USING (sku)
    LEFT JOIN (SELECT sku, sum(quantity) AS paid FROM line JOIN accepted USING (buyer) WHERE is_paid GROUP BY sku) p
        USING (sku)
    LEFT JOIN (SELECT restocked_sku AS sku, count(DISTINCT (buyer, key)) AS restocked FROM refund GROUP BY 1) r
        USING (sku)
)
SELECT NULL, format('%s has %s available, %s reserved and %s sold; staff stocked %s and the ledger says %s', sku,
                    available, reserved, sold, adjusted, booked)
FROM stock
WHERE least(available, reserved, sold) < 0 OR adjusted IS DISTINCT FROM available + reserved + sold
   OR adjusted IS DISTINCT FROM booked

UNION ALL
SELECT NULL, format('%s counts %s sold of %s, but buyers paid for and kept %s', sku, sold, adjusted, kept)
FROM stock WHERE sold <> kept OR kept > adjusted
LIMIT 10;
