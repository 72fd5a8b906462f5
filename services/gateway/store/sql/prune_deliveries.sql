-- Up to $1 of each status.
DELETE FROM delivery WHERE id = ANY (ARRAY(
    SELECT old.id FROM (VALUES ('delivered', interval '3 days'), ('failed', '30 days')) AS kept (ending, age), LATERAL (
        SELECT id FROM delivery WHERE status = ending AND changed_at < now() - age ORDER BY changed_at LIMIT $1::bigint
        FOR UPDATE SKIP LOCKED
    ) AS old
))
