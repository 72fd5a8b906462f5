-- $1 the start of each day, and the end of the last.
SELECT (width_bucket(at, $1::timestamptz[]) - 1)::text AS key, currency,
       sum(orders)::bigint AS orders,
       sum(units)::bigint AS units,
       sum(gross)::bigint AS gross,
       sum(discount)::bigint AS discount,
       sum(tax)::bigint AS tax,
       sum(included_tax)::bigint AS included_tax,
       sum(shipping)::bigint AS shipping,
       sum(refunded)::bigint AS refunded
FROM sales
WHERE span = 'quarter' AND at >= ($1::timestamptz[])[1] AND at < ($1::timestamptz[])[cardinality($1::timestamptz[])]
GROUP BY 1, 2 HAVING (sum(orders), sum(shipping), sum(tax), sum(included_tax), sum(refunded)) <> (0, 0, 0, 0, 0)
