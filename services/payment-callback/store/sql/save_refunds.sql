-- The ANY keeps a plan that was made while the table was tiny from reading all of it later.
UPDATE refund
SET status = new.status, needs_attention = new.needs_attention, may_have_arrived = new.may_have_arrived,
    due_at = new.due_at, is_leased = new.is_leased, failures = new.failures, checks = new.checks,
    settled_at = coalesce(settled_at, CASE WHEN new.status <> 'pending' THEN now() END)
FROM unnest($1::text[], $2::text[], $3::boolean[], $4::boolean[], $5::timestamptz[], $6::boolean[], $7::bigint[],
            $8::bigint[])
    AS new (id, status, needs_attention, may_have_arrived, due_at, is_leased, failures, checks)
WHERE refund.id = new.id AND refund.id = ANY ($1::text[])
