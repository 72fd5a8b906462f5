-- $1 the oldest time to keep, $2 the most rows. Ids rise with time, so only the first few are looked at.
DELETE FROM recent_settlement WHERE id = ANY (ARRAY(
    SELECT id FROM (SELECT id, at FROM recent_settlement ORDER BY id LIMIT $2::bigint) AS oldest
    WHERE at < $1::timestamptz
))
