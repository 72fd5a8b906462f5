-- $1 the most rows. A callback that is repeated even later is applied again, which changes nothing.
WITH pruned AS (
    DELETE FROM callback WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM callback WHERE received_at < now() - interval '7 days'
        ORDER BY received_at LIMIT $1::bigint FOR UPDATE SKIP LOCKED
    ))
    RETURNING 1
)
SELECT count(*) FROM pruned
