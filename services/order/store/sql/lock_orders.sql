-- Row by row, either $1 an order id, or $2 a buyer and $3 a key's digest. Every writer locks in id order.
SELECT id, version, status, key_digest, document FROM orders
WHERE id = ANY (ARRAY(
    SELECT coalesce(wanted.id, (SELECT id FROM orders WHERE buyer = wanted.buyer AND key_digest = wanted.key_digest))
    FROM unnest($1::bigint[], $2::text[], $3::bytea[]) AS wanted (id, buyer, key_digest)
)) AND is_in_shards(id, (SELECT shards FROM ownership WHERE only_row))
ORDER BY id FOR NO KEY UPDATE
