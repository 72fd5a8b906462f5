-- Those whose feed the replica $1 follows. A claim is renewed only near its end, so that an idle round writes nothing.
WITH renewed AS (
    UPDATE webhook SET reader = $1::bigint, read_until = now() + interval '3 s'
    WHERE id = ANY (ARRAY(
        SELECT id FROM webhook
        WHERE coalesce(read_until, 'epoch') < now() + CASE reader WHEN $1::bigint THEN interval '2 s' ELSE '0' END
        FOR NO KEY UPDATE SKIP LOCKED
    ))
    RETURNING id
)
SELECT id, types, is_batched, feed_cursor, databases FROM webhook
WHERE reader = $1::bigint OR id IN (SELECT id FROM renewed) ORDER BY id
