-- The same as list_entries_by_place.sql before the draw, whose order must not show yet.
WITH seen AS (SELECT * FROM entry WHERE sale_id = $1::bigint AND revision >= $2::bigint ORDER BY revision LIMIT $3::bigint)
SELECT revision + 1 AS next, document, (SELECT count(*) FROM seen) AS seen, $4::text IN ('', sku) AND $5::text IN ('', status) AS matches
FROM seen WHERE $4::text IN ('', sku) AND $5::text IN ('', status) OR revision = (SELECT max(revision) FROM seen)
ORDER BY revision LIMIT $6::bigint
