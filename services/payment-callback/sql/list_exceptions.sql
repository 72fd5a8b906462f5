-- $1 a status, or '' for both; $2 and $3 the page. Each status is read from the index, however long the other is.
SELECT page.* FROM unnest(ARRAY['open', 'resolved']) AS wanted (status), LATERAL (
    SELECT * FROM exception WHERE status = wanted.status AND id < $2::bigint ORDER BY id DESC LIMIT $3::bigint
) AS page
WHERE $1::text IN ('', wanted.status)
ORDER BY id DESC LIMIT $3::bigint
