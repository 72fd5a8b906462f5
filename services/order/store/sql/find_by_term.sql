-- $1 a term, $2 bytes that the document must hold, $3 a status or '', $4 the lowest id, $5 and $6 the page, and $7 the most
-- milliseconds to look at. The last of those comes back as an id of its own, marked `is_end`.
SELECT found.* FROM (
    SELECT millisecond, row_number() OVER (ORDER BY millisecond DESC) AS place FROM search_term
    WHERE term = $1::bigint AND millisecond BETWEEN $4::bigint >> 22 AND ($5::bigint - 1) >> 22
    ORDER BY millisecond DESC LIMIT $7::bigint
) AS marked, LATERAL (
    (SELECT id, false AS is_end FROM orders
     WHERE id BETWEEN greatest(millisecond << 22, $4::bigint) AND least((millisecond << 22) + 4194303, $5::bigint - 1)
       AND is_listed(status, $3::text) AND ($2::bytea IS NULL OR position($2::bytea IN document) > 0)
       AND is_in_shards(id, (SELECT shards FROM ownership WHERE only_row))
     ORDER BY id DESC)
    UNION ALL
    SELECT millisecond << 22, true WHERE place = $7::bigint
) AS found
LIMIT $6::bigint
