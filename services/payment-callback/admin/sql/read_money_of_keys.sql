-- $1 references if $3, or else payment ids. $2 provider.
SELECT money.*,
       (SELECT true FROM bill_sighting AS seen
        WHERE seen.provider = money.provider AND seen.reference = money.reference
          AND seen.refund_id = money.refund_id AND seen.payment_id IN (money.payment_id, '')
        LIMIT 1) AS was_matched
FROM unnest($1::text[]) AS wanted (key), LATERAL (
    SELECT * FROM reconcile_money WHERE $3::boolean AND reference = key
    UNION ALL
    SELECT * FROM reconcile_money WHERE NOT $3::boolean AND payment_id = key
    OFFSET 0
) AS money
WHERE provider = $2::text
