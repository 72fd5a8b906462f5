-- The rows are locked, so their ctids hold. A plain join, if planned while the table is small, would scan all of it.
UPDATE refund
SET status = new.status, needs_attention = new.needs_attention, may_have_arrived = new.may_have_arrived,
    due_at = new.due_at, is_leased = new.is_leased, failures = new.failures, checks = new.checks,
    instruction_number = new.instruction_number, is_overruled = new.is_overruled,
    settled_at = CASE WHEN new.status = 'pending' THEN NULL WHEN refund.is_overruled <> new.is_overruled THEN now()
                      ELSE coalesce(settled_at, now()) END
FROM unnest($1::text[], $2::text[], $3::boolean[], $4::boolean[], $5::timestamptz[], $6::boolean[], $7::bigint[],
            $8::bigint[], $9::bigint[], $10::boolean[])
    AS new (id, status, needs_attention, may_have_arrived, due_at, is_leased, failures, checks,
            instruction_number, is_overruled),
    LATERAL (SELECT ctid FROM refund WHERE id = new.id OFFSET 0) AS found
WHERE refund.ctid = found.ctid
