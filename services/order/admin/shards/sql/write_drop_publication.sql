SELECT format('DROP PUBLICATION IF EXISTS %I', name) FROM shard_move
