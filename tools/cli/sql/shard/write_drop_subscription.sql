-- Parted from its slot first, so that this works without the source.
SELECT format('ALTER SUBSCRIPTION %1$I DISABLE; ALTER SUBSCRIPTION %1$I SET (slot_name = NONE); DROP SUBSCRIPTION %1$I',
              name)
FROM pg_subscription JOIN shard_move ON subname = name
