-- $1 buyers, $2 the most for each. `asker` counts the buyers from 1. The EXISTS is asked once, and mostly ends it.
SELECT asker, message
FROM unnest($1::text[]) WITH ORDINALITY AS wanted (buyer, asker),
     LATERAL (SELECT message FROM recent_settlement WHERE buyer = wanted.buyer ORDER BY id DESC LIMIT $2::bigint) AS found
WHERE EXISTS (SELECT FROM recent_settlement WHERE id > 0)
