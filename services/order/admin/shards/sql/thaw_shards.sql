-- On the source.
SET LOCAL lock_timeout = '250ms';
LOCK TABLE ownership;
UPDATE ownership SET shards = shards | frozen, frozen = 0, version = version + 1;
UPDATE shard_move SET step = 'verify', is_in_doubt = false;
