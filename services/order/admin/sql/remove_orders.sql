-- Row by row: $1 an order, $2 the version that is in the file, $3 one of its references. A trigger removes the history.
-- Returns the orders that stay, because they have changed since or are being changed.
WITH wanted AS (
    SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::text[]) AS given (id, version, reference)
    WHERE is_in_shards(id, (SELECT shards FROM ownership))
), unchanged AS MATERIALIZED (
    SELECT wanted.* FROM wanted,
         LATERAL (SELECT FROM orders WHERE id = wanted.id AND version = wanted.version FOR UPDATE SKIP LOCKED) AS found
    WHERE id >= (SELECT position FROM progress WHERE job = 'index orders') -- or the reports would lack it
), removed_orders AS (
    DELETE FROM orders WHERE id = ANY (ARRAY(SELECT id FROM unchanged))
), removed_references AS (
    DELETE FROM payment_reference WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM payment_reference WHERE reference = unchanged.reference AND order_id = unchanged.id)
        FROM unchanged
    ))
)
SELECT id FROM orders WHERE id = ANY (ARRAY(SELECT id FROM wanted EXCEPT SELECT id FROM unchanged))
