-- On the source, before the target is told to switch. No row unless the shards are frozen.
UPDATE shard_move SET is_in_doubt = true WHERE shards = (SELECT frozen FROM ownership) RETURNING name
