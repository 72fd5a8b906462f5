-- $1 order ids. Their attempts and refunds are locked.
WITH charges AS (
    DELETE FROM charge WHERE order_id = ANY ($1::bigint[]) RETURNING provider, reference, payment_id
), refunds AS (
    DELETE FROM refund WHERE order_id = ANY ($1::bigint[])
), matches AS (
    DELETE FROM bill_sighting WHERE ctid = ANY (ARRAY(
        SELECT found.ctid FROM charges, LATERAL (
            SELECT ctid FROM bill_sighting
            WHERE provider = charges.provider AND reference = charges.reference
              AND payment_id IN (charges.payment_id, '') OFFSET 0
        ) AS found
    ))
)
DELETE FROM attempt WHERE order_id = ANY ($1::bigint[])
