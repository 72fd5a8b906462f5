-- On the source, once the target has switched.
SET LOCAL lock_timeout = '250ms';
LOCK TABLE ownership;
UPDATE ownership SET frozen = 0, version = version + 1,
                     linked_databases = linked_databases | (1 << m.target), moved_to = ARRAY(
    SELECT CASE WHEN (m.shards >> shard) & 1 = 1 THEN m.target ELSE moved_to[shard + 1] END
    FROM generate_series(0, 63) AS shard ORDER BY shard
) FROM shard_move m;
UPDATE shard_move SET step = 'release', is_in_doubt = false;
