-- Returns those that are new. One that is older than $3 ms would have left the feed by now.
INSERT INTO stock_event SELECT * FROM unnest($1::text[], $2::timestamptz[]) AS given (id, at)
WHERE at > now() - $3::bigint * interval '1 ms' ORDER BY id
ON CONFLICT DO NOTHING RETURNING id
