-- $1 shards. No row if the database has been used.
UPDATE orders.ownership SET shards = $1::bigint, version = version + 1
WHERE NOT EXISTS (SELECT FROM orders.orders) RETURNING number
