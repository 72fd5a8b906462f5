SELECT bit_count(frozen::bit(64)) AS frozen_shards, (SELECT count(*) FROM shard_move) AS moves
FROM ownership WHERE only_row
