-- $1 the buyer, $2 the digest of that, $3 a sale or 0 for all.
SELECT found.* FROM sale, LATERAL (SELECT sale_id, holder, document FROM entry WHERE sale_id = sale.id AND holder = $2::bytea OFFSET 0) AS found
WHERE sale.id BETWEEN $3::bigint AND coalesce(nullif($3::bigint, 0), 9223372036854775807)
UNION
SELECT sale_id, holder, document FROM entry WHERE account = $1::text AND $3::bigint IN (0, sale_id)
