-- A move turns away only the buyers of its shards, and nobody waits 5 s.
SELECT buyer, format('was turned away for %s ms, though shard %s stayed', ms, shard_of(buyer))
FROM pause WHERE was_repeated AND NOT was_moving

UNION ALL
SELECT buyer, format('waited %s ms', ms) FROM pause WHERE ms >= 5000
LIMIT 10;
