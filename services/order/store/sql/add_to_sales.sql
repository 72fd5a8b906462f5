-- Row by row: the figures of an order at a time, and 1 to add them or -1 to take them away. An order's own count of
-- itself is in its row without a SKU, and each SKU counts it again.
INSERT INTO sales
SELECT span, date_bin(length, quarter, 'epoch'), CASE span WHEN 'quarter' THEN '' ELSE sku END, currency, min(order_id),
       sum(CASE WHEN (span = 'quarter') = (sku = '') THEN orders ELSE 0 END),
       sum(units), sum(gross), sum(discount), sum(tax), sum(included_tax), sum(shipping), sum(refunded)
FROM (
    SELECT date_bin('15 min', at, 'epoch') AS quarter, sku, currency, min(order_id) AS order_id,
           sum(sign * orders) AS orders, sum(sign * units) AS units, sum(sign * gross) AS gross,
           sum(sign * discount) AS discount, sum(sign * tax) AS tax, sum(sign * included_tax) AS included_tax,
           sum(sign * shipping) AS shipping, sum(sign * refunded) AS refunded
    FROM unnest($1::bigint[], $2::bigint[], $3::timestamptz[], $4::text[], $5::text[], $6::bigint[], $7::bigint[],
                $8::bigint[], $9::bigint[], $10::bigint[], $11::bigint[], $12::bigint[], $13::bigint[])
        AS given (order_id, sign, at, sku, currency, orders, units, gross, discount, tax, included_tax, shipping, refunded)
    GROUP BY 1, 2, 3
) AS summed, (VALUES ('quarter', interval '15 min'), ('sku quarter', '15 min'), ('sku day', '1 day')) AS spans (span, length)
GROUP BY 1, 2, 3, 4
ON CONFLICT (span, at, sku, currency) DO UPDATE
SET first_order_id = least(sales.first_order_id, excluded.first_order_id),
    orders = sales.orders + excluded.orders,
    units = sales.units + excluded.units,
    gross = sales.gross + excluded.gross,
    discount = sales.discount + excluded.discount,
    tax = sales.tax + excluded.tax,
    included_tax = sales.included_tax + excluded.included_tax,
    shipping = sales.shipping + excluded.shipping,
    refunded = sales.refunded + excluded.refunded
