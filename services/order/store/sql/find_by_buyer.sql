-- $1 the buyer, $2 a status, '' for the listed ones or NULL for all but rejected, $3 the lowest id, then the page.
-- One buyer has few orders, so sorting them is cheaper than an index that every placement would have to write.
SELECT id FROM (SELECT id, status FROM orders WHERE buyer = $1::text AND key_digest IS NOT NULL OFFSET 0) AS theirs
WHERE ($2::text IS NULL OR is_listed(status, $2::text)) AND id >= $3::bigint AND id < $4::bigint
ORDER BY id DESC LIMIT $5::bigint
