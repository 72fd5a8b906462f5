-- From $1 to $2, in which the whole days in UTC go from $3 to $4. $5 and $6 the row before the page, and $7 its length.
SELECT sku AS key, currency,
       sum(orders)::bigint AS orders,
       sum(units)::bigint AS units,
       sum(gross)::bigint AS gross,
       sum(discount)::bigint AS discount,
       sum(tax)::bigint AS tax,
       sum(included_tax)::bigint AS included_tax,
       sum(shipping)::bigint AS shipping,
       sum(refunded)::bigint AS refunded
FROM (
    SELECT * FROM sales WHERE span = 'sku quarter' AND at >= $1::timestamptz AND at < $3::timestamptz
    UNION ALL
    SELECT * FROM sales WHERE span = 'sku day' AND at >= $3::timestamptz AND at < $4::timestamptz
    UNION ALL
    SELECT * FROM sales WHERE span = 'sku quarter' AND at >= $4::timestamptz AND at < $2::timestamptz
) AS parts
WHERE (sku, currency) > ($5::text, $6::text)
GROUP BY 1, 2 HAVING (sum(orders), sum(shipping), sum(tax), sum(included_tax), sum(refunded)) <> (0, 0, 0, 0, 0)
ORDER BY 1, 2 LIMIT $7::bigint
