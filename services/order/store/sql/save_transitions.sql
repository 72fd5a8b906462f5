-- At most one change of status for each order. $11 is the time.
-- The rows are locked, so their ctids hold. A plain join, if planned while the table is small, would scan all of it.
UPDATE orders
SET version = new.version, total = new.total, refunded_total = new.refunded_total, currency = new.currency,
    document = new.document, key_digest = CASE WHEN new.status <> 'rejected' THEN orders.key_digest END,
    status = new.status, previous_status = orders.status, changed_version = new.version, changed_at = $11::timestamptz,
    source = new.source, reason = new.reason, actor = new.actor
FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::bigint[], $5::text[], $6::bytea[],
            $7::text[], $8::text[], $9::text[], $10::text[])
     AS new (id, version, total, refunded_total, currency, document, status, source, reason, actor),
     LATERAL (SELECT ctid FROM orders WHERE id = new.id OFFSET 0) AS found
WHERE orders.ctid = found.ctid
