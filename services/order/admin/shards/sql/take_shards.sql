-- On the target: the commit point. Its sweep goes back to where the source's had come.
SET LOCAL lock_timeout = '250ms';
LOCK TABLE ownership;
UPDATE ownership o SET shards = o.shards | m.shards, version = version + 1,
                       linked_databases = linked_databases | (1 << m.source), moved_to = ARRAY(
    SELECT CASE WHEN (m.shards >> shard) & 1 = 0 THEN moved_to[shard + 1] END
    FROM generate_series(0, 63) AS shard ORDER BY shard
) FROM shard_move m;
UPDATE progress SET position = least(position, swept_to) FROM shard_move WHERE job = 'sweep overdue';
UPDATE progress SET position = 0 WHERE job = 'prune rejected';
UPDATE shard_move SET step = 'switch';
