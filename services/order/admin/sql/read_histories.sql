-- $1 order ids, $2 the versions that were read.
SELECT entry.* FROM unnest($1::bigint[], $2::bigint[]) AS wanted (id, version), LATERAL (
    SELECT * FROM history WHERE order_id = wanted.id AND version <= wanted.version ORDER BY version
) AS entry
WHERE is_in_shards(wanted.id, (SELECT shards FROM ownership))
ORDER BY entry.order_id, entry.version
