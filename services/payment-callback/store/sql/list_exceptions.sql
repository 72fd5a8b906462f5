-- $1 a status and $2 a source, each '' for both; $3 and $4 the page.
-- Each pair of them is read from the index, however long the others are.
SELECT page.*
FROM unnest(ARRAY['open', 'resolved']) AS wanted_status, unnest(ARRAY['payments', 'reconciliation']) AS wanted_source,
     LATERAL (
         SELECT * FROM exception WHERE status = wanted_status AND source = wanted_source AND id < $3::bigint
         ORDER BY id DESC LIMIT $4::bigint
     ) AS page
WHERE $1::text IN ('', wanted_status) AND $2::text IN ('', wanted_source)
ORDER BY id DESC LIMIT $4::bigint
