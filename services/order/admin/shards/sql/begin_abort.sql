UPDATE shard_move SET is_aborting = true WHERE name = $1::text
