-- Row by row: $1 a delivery, $2 its lease, $3 how the call ended, and $4 the milliseconds until the next, or 0 for none.
-- The caller has locked their webhooks, so the ctids hold.
UPDATE delivery
SET status = CASE wait WHEN 0 THEN 'delivered' ELSE status END, changed_at = CASE wait WHEN 0 THEN now() ELSE changed_at END,
    due_at = now() + nullif(wait, 0) * interval '1 ms', failures = failures + sign(wait)::bigint, is_leased = false,
    last_result = result
FROM unnest($1::text[]::bigint[], $2::bigint[], $3::text[], $4::bigint[]) AS ended (id, lease, result, wait),
     LATERAL (SELECT ctid FROM delivery WHERE id = ended.id OFFSET 0) AS found
WHERE delivery.ctid = found.ctid AND is_leased AND calls = lease
RETURNING webhook_id, line, status
