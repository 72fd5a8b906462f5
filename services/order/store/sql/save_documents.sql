-- Changes that leave the status alone. save_transitions.sql explains the ctid.
UPDATE orders SET version = new.version, refunded_total = new.refunded_total, document = new.document
FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bytea[]) AS new (id, version, refunded_total, document),
     LATERAL (SELECT ctid FROM orders WHERE id = new.id OFFSET 0) AS found
WHERE orders.ctid = found.ctid
