-- $1 SKUs, $2 buyers, pair by pair. The SKUs are locked.
SELECT hold.*
FROM (SELECT DISTINCT * FROM unnest($1::text[], $2::text[]) AS pair (sku, buyer)) AS wanted,
     LATERAL (SELECT * FROM hold WHERE counted AND sku = wanted.sku AND buyer = wanted.buyer OFFSET 0) AS hold
