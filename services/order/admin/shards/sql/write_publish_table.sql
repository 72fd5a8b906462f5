-- $1 a table, $2 its column with the order's id. A publication may not call is_in_shards(), so the filter is that
-- function's body, with the arguments put in.
SELECT format('ALTER PUBLICATION %1$I ADD TABLE %2$I WHERE (' || filter || ')', name, $1::text, $2::text, shards)
FROM shard_move, substring(pg_get_function_sqlbody('is_in_shards'::regproc) FROM '^RETURN (.*)') AS body,
     replace(replace(replace(body, '%', '%%'), 'order_id', '%3$I'), 'shards', '%4$L::bigint') AS filter
