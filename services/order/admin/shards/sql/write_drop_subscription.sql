SELECT format('DROP SUBSCRIPTION IF EXISTS %I', name) FROM shard_move
