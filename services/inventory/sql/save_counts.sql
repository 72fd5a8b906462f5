UPDATE sku SET available = new.available, reserved = new.reserved, sold = new.sold
FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[]) AS new (sku, available, reserved, sold)
WHERE sku.sku = new.sku
