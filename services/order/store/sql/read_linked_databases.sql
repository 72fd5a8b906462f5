-- While shards are frozen, their target may be serving them already.
SELECT linked_databases & ~retired_databases | coalesce((SELECT 1 << target FROM shard_move WHERE only_row AND frozen <> 0), 0) AS linked,
       retired_databases AS retired
FROM ownership WHERE only_row
