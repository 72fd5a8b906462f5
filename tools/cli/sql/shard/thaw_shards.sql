-- On the source. Meanwhile the sweep has passed over the frozen shards' orders.
SET LOCAL lock_timeout = '250ms';
LOCK TABLE ownership;
UPDATE ownership SET shards = shards | frozen, frozen = 0, version = version + 1;
UPDATE progress SET position = least(position, swept_to) FROM shard_move WHERE job = 'sweep overdue';
UPDATE shard_move SET step = 'verify', is_in_doubt = false;
