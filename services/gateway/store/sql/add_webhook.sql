-- No row if there are $8 already.
INSERT INTO webhook (url, types, is_batched, is_paused, secret, feed_cursor, databases)
SELECT $1::text, $2::text, $3::boolean, $4::boolean, $5::text, $6::text, $7::bigint
WHERE (SELECT count(*) FROM webhook) < $8::bigint
RETURNING id
