-- Changes that leave the status alone.
UPDATE orders SET version = new.version, refunded_total = new.refunded_total, document = new.document
FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bytea[]) AS new (id, version, refunded_total, document)
WHERE orders.id = new.id
