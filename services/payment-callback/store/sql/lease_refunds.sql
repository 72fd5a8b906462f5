-- $1 provider, $2 the most rows, $3 the lease in milliseconds. Replicas skip each other's rows.
-- may_have_arrived is committed before the call begins, so that whoever takes over after a crash queries first.
WITH due AS MATERIALIZED (
    SELECT id, may_have_arrived FROM refund WHERE provider = $1::text AND due_at <= statement_timestamp()
    ORDER BY due_at LIMIT $2::bigint FOR NO KEY UPDATE SKIP LOCKED
)
UPDATE refund
SET calls = calls + 1, is_leased = true, due_at = statement_timestamp() + $3::bigint * interval '1 ms',
    may_have_arrived = true
WHERE id = ANY (ARRAY(SELECT id FROM due))
RETURNING *, id IN (SELECT id FROM due WHERE may_have_arrived) AS must_query,
    (SELECT amount FROM charge WHERE payment_id = refund.payment_id AND reference = refund.reference) AS charged
