SELECT FROM shard_move_marker WHERE token = $1::uuid
