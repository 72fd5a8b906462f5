-- $1 a table, $2 its column with the order's id. The filter is is_in_shards(), which a publication may not call.
SELECT format('ALTER PUBLICATION %I ADD TABLE %I WHERE ((%L::bigint >> (%I >> 16 & 63)::integer) & 1 = 1)',
              name, $1::text, shards, $2::text)
FROM shard_move
