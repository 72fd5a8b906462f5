-- Looks at $3 entries of the sale $1 from the place $2 on. Returns those of the SKU $4 and the status $5, and the last.
WITH seen AS (SELECT * FROM entry WHERE sale_id = $1::bigint AND place >= $2::bigint ORDER BY place LIMIT $3::bigint)
SELECT place + 1 AS next, document, (SELECT count(*) FROM seen) AS seen, $4::text IN ('', sku) AND $5::text IN ('', status) AS matches
FROM seen WHERE $4::text IN ('', sku) AND $5::text IN ('', status) OR place = (SELECT max(place) FROM seen)
ORDER BY place LIMIT $6::bigint
