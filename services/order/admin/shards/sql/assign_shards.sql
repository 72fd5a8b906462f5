-- $1 how many databases share the shards. No row if this one has been used.
WITH spread AS (SELECT shard, shard * $1::integer / 64 AS home FROM generate_series(0, 63) AS shard)
UPDATE orders.ownership SET version = version + 1,
    shards = (SELECT bit_or(1::bigint << shard) FROM spread WHERE home = number),
    moved_to = ARRAY(SELECT nullif(home, number) FROM spread ORDER BY shard)
WHERE NOT EXISTS (SELECT FROM orders.orders) RETURNING number
