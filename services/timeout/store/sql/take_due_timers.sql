-- $1 the most rows. Runs in the transaction that writes the outbox, so a crash loses no timer.
-- Replicas skip each other's rows.
DELETE FROM timer WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM timer WHERE due_at <= now() ORDER BY due_at LIMIT $1::bigint FOR UPDATE SKIP LOCKED
))
RETURNING queue, items
