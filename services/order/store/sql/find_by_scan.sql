-- $1 a buyer or '', $2 a status or '', $3 the lowest id, $4 and $5 the page, $6 the most orders to look at.
SELECT id FROM (
    SELECT id, buyer, status FROM orders WHERE id >= $3::bigint AND id < $4::bigint ORDER BY id DESC LIMIT $6::bigint
) AS seen
WHERE $1::text IN ('', buyer) AND is_listed(status, $2::text)
  AND is_in_shards(id, (SELECT shards FROM ownership WHERE only_row))
ORDER BY id DESC LIMIT $5::bigint
