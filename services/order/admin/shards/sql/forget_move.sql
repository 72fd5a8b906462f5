-- $1 its name.
WITH forgotten AS (DELETE FROM shard_move WHERE name = $1::text RETURNING name)
DELETE FROM shard_move_marker USING forgotten
