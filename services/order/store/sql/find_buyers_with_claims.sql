-- Row by row: $1 a buyer, $2 a key's digest, $3 whether unpaid orders matter. `asker` counts the rows from 1.
-- Returns the requests that the sold-out gate must let through: the key has an order, the buyer's own units may be on
-- their way back, or the buyer is owed the refusal that names their unpaid order.
SELECT asker FROM unnest($1::text[], $2::bytea[], $3::boolean[]) WITH ORDINALITY AS wanted (buyer, key_digest, unpaid, asker)
WHERE EXISTS (SELECT FROM orders WHERE buyer = wanted.buyer AND key_digest = wanted.key_digest OFFSET 0)
   OR ((SELECT true FROM recent_settlement WHERE id > 0 LIMIT 1)
       AND EXISTS (SELECT FROM recent_settlement WHERE buyer = wanted.buyer OFFSET 0))
   OR (unpaid AND EXISTS (SELECT FROM orders WHERE buyer = wanted.buyer AND key_digest IS NOT NULL
                          AND status IN ('pending_payment', 'paying') OFFSET 0))
