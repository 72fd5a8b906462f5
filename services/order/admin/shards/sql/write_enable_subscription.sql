SELECT format('ALTER SUBSCRIPTION %I ENABLE', name) FROM shard_move
