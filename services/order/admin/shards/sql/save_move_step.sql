UPDATE shard_move SET step = $1::text
