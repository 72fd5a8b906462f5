-- The rows are locked, so their ctids hold. A plain join, if planned while the table is small, would scan all of it.
UPDATE sku
SET version = new.version, available = new.available, reserved = new.reserved, sold = new.sold, gone = new.gone,
    tracked = new.tracked, shortfall = new.shortfall, counted_at = new.counted_at
FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bigint[],
            $9::timestamptz[])
     AS new (sku, version, available, reserved, sold, gone, tracked, shortfall, counted_at),
     LATERAL (SELECT ctid FROM sku WHERE sku = new.sku OFFSET 0) AS found
WHERE sku.ctid = found.ctid
