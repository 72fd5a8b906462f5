-- $10 is their source. Returns those that are new, or whose cause had gone and is back.
INSERT INTO exception (kind, payment_id, refund_id, provider, reference, detail, order_id, amount, currency, source)
SELECT DISTINCT ON (1, 2, 3, 4, 5)
       kind, payment_id, refund_id, provider, reference, detail, nullif(order_id, 0), amount, currency, $10::text
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::bigint[], $8::bigint[],
            $9::text[])
    AS new (kind, payment_id, refund_id, provider, reference, detail, order_id, amount, currency)
ORDER BY 1, 2, 3, 4, 5
ON CONFLICT (kind, payment_id, refund_id, provider, reference) DO UPDATE
SET status = 'open', detail = excluded.detail, resolved_at = NULL, resolved_by = NULL, resolution = NULL
WHERE exception.resolved_by = 'orderly'
RETURNING id, kind, order_id
