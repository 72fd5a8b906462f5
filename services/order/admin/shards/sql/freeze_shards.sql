-- On the source. The lock waits for the transactions that may touch the shards, and all its buyers wait behind it.
SET LOCAL lock_timeout = '250ms';
LOCK TABLE ownership;
UPDATE ownership o SET shards = o.shards & ~m.shards, frozen = o.shards & m.shards, version = version + 1
FROM shard_move m;
UPDATE shard_move SET step = 'freeze', swept_to = (SELECT position FROM progress WHERE job = 'sweep overdue');
