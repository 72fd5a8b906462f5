-- What has come into the building, less what has left it, of the SKU $1 after $2.
SELECT (coalesce((SELECT sum(units) FROM movement WHERE at > $2::timestamptz AND sku = $1::text), 0) +
        coalesce((SELECT sum(delta) FROM ledger WHERE sku = $1::text AND NOT is_of_count AND at > $2::timestamptz), 0)
       )::bigint AS units
