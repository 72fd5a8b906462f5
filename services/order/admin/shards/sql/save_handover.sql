-- On the target. The parameters are the columns of read_handover.sql.
WITH saved AS (UPDATE shard_move SET swept_to = $1::bigint)
INSERT INTO recent_settlement (buyer, message)
SELECT * FROM unnest($2::text[], $3::bytea[]) AS carried (buyer, message)
WHERE NOT EXISTS (SELECT FROM recent_settlement WHERE buyer = carried.buyer AND message = carried.message)
