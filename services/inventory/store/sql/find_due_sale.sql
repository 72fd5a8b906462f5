-- The first after the sale $1, going round, so that one that fails holds up no other.
SELECT id, min(due_at) OVER () AS longest_due_at, now() FROM sale WHERE due_at <= now() ORDER BY id <= $1::bigint, id LIMIT 1
