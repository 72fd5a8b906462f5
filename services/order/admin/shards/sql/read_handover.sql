-- On the source. A settlement matters only until inventory has it, so the newest are enough. The shard of a buyer is
-- as in common/domain/ids.h.
SELECT (SELECT swept_to FROM shard_move), coalesce(array_agg(buyer ORDER BY id), '{}') AS buyers,
       coalesce(array_agg(message ORDER BY id), '{}') AS messages
FROM (SELECT * FROM recent_settlement ORDER BY id DESC LIMIT 10000) AS newest
WHERE ((SELECT shards FROM shard_move) >> get_byte(sha256(convert_to(buyer, 'UTF8')), 0) % 64) & 1 = 1
