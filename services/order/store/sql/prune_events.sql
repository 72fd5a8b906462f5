-- $1 the oldest time to keep, $2 the most rows. Only a run from the start goes, so that what is left has no gap.
DELETE FROM event WHERE number = ANY (ARRAY(
    SELECT number FROM (
        SELECT number, bool_and(at < $1::timestamptz) OVER (ORDER BY number) AS is_old
        FROM (SELECT number, at FROM event WHERE number IS NOT NULL ORDER BY number LIMIT $2::bigint) AS oldest
    ) AS judged WHERE is_old
))
