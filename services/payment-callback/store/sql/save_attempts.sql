-- The rows are locked, so their ctids hold. A plain join, if planned while the table is small, would scan all of it.
UPDATE attempt
SET status = new.status, pay_url = nullif(new.pay_url, ''), remote_id = nullif(new.remote_id, ''),
    close_requested_at = new.close_requested_at, due_at = new.due_at, is_leased = new.is_leased,
    failures = new.failures, checks = new.checks, refused_calls = new.refused_calls,
    options = CASE WHEN new.status = 'creating' THEN options END
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::timestamptz[], $6::timestamptz[], $7::boolean[],
            $8::bigint[], $9::bigint[], $10::bigint[])
    AS new (id, status, pay_url, remote_id, close_requested_at, due_at, is_leased, failures, checks, refused_calls),
    LATERAL (SELECT ctid FROM attempt WHERE id = new.id OFFSET 0) AS found
WHERE attempt.ctid = found.ctid
