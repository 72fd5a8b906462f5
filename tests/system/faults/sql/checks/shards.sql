-- One database serves each shard, and it alone has that shard's rows.
WITH home AS (
    SELECT shard, database FROM ownership, generate_series(0, 63) AS shard WHERE shards >> shard & 1 = 1
), stored AS (
    SELECT 'orders' AS kind, database, id FROM orders
    UNION ALL SELECT 'history', database, order_id FROM history
    UNION ALL SELECT 'payment_reference', database, order_id FROM payment_reference
)
SELECT NULL, format('shard %s is served by %s databases', shard, count(database))
FROM generate_series(0, 63) AS shard LEFT JOIN home USING (shard) GROUP BY shard HAVING count(database) <> 1

UNION ALL
SELECT NULL, format('%s still has frozen shards', database) FROM ownership WHERE frozen <> 0

UNION ALL
SELECT NULL, format('%s has %s rows of %s in shards that it does not serve', database, count(*), kind)
FROM stored s WHERE NOT EXISTS (SELECT FROM home WHERE shard = s.id >> 16 & 63 AND database = s.database)
GROUP BY database, kind

UNION ALL
SELECT buyer, format('has order %s, whose id names another shard', id) FROM orders WHERE id >> 16 & 63 <> shard_of(buyer)

UNION ALL
SELECT buyer, format('order %s was paid, but cannot be found by its charge', id)
FROM accepted a WHERE is_paid AND total > 0 AND NOT EXISTS (SELECT FROM payment_reference WHERE order_id = a.id)
LIMIT 10;
