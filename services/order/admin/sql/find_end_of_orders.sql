-- The last id of the page that follows $1, and the last of all. A page has at most $2 rows and about $3 bytes.
SELECT max(id) AS page_end, (SELECT max(id) FROM reconcile_size) AS newest
FROM (
    SELECT id, sum(bytes) OVER (ORDER BY id) - bytes AS bytes_before
    FROM reconcile_size WHERE id > $1::bigint ORDER BY id LIMIT $2::bigint
) AS page
WHERE bytes_before < $3::bigint
