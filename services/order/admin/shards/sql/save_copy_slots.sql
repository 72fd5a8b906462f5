UPDATE shard_move SET copy_slots = $1::text
