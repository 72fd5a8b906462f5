-- Looks at up to $3 orders, from the progress of the job $1 to the id $2, and deletes those that were rejected.
-- It rests during a move, whose copies must stay equal.
WITH seen AS MATERIALIZED (
    SELECT id, status FROM orders
    WHERE id > (SELECT position FROM progress WHERE job = $1::text) AND id < $2::bigint
      AND NOT EXISTS (SELECT FROM shard_move WHERE only_row)
    ORDER BY id LIMIT $3::bigint
), pruned AS (
    DELETE FROM orders WHERE id = ANY (ARRAY(SELECT id FROM seen WHERE status = 'rejected'))
)
UPDATE progress SET position = (SELECT max(id) FROM seen) WHERE job = $1::text AND EXISTS (SELECT FROM seen)
RETURNING (SELECT count(*) FROM seen) AS seen
