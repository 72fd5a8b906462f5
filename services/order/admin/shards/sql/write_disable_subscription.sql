-- Also parts it from its slot, so that it can be dropped without the source.
SELECT format('ALTER SUBSCRIPTION %1$I DISABLE; ALTER SUBSCRIPTION %1$I SET (slot_name = NONE)', name)
FROM pg_subscription JOIN shard_move ON subname = name
