-- $1 buyers, $2 the most for each. `asker` counts the buyers from 1. The EXISTS is asked once, and mostly ends it.
-- The BETWEEN keeps the buyer in the sort order, which leaves the planner no index but the right one.
SELECT asker, message
FROM unnest($1::text[]) WITH ORDINALITY AS wanted (buyer, asker),
     LATERAL (SELECT message FROM recent_settlement WHERE buyer BETWEEN wanted.buyer AND wanted.buyer
              ORDER BY buyer DESC, id DESC LIMIT $2::bigint) AS found
WHERE EXISTS (SELECT FROM recent_settlement WHERE id > 0)
