-- $1 the oldest id to keep, $2 the most rows. The newest stays, for what it knew.
WITH turn AS (SELECT FROM commit_horizon WHERE only_row FOR UPDATE SKIP LOCKED), pruned AS (
    DELETE FROM commit_log WHERE EXISTS (TABLE turn) AND id = ANY (ARRAY(
        SELECT id FROM commit_log WHERE id < least($1::bigint, (SELECT max(id) FROM commit_log)) ORDER BY id LIMIT $2::bigint
    )) RETURNING id
)
UPDATE commit_horizon SET pruned_through = (SELECT max(id) FROM pruned) WHERE only_row AND pruned_through < (SELECT max(id) FROM pruned)
