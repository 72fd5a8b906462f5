-- If another replica adds the same id first, the duplicate key has the batch decided again.
INSERT INTO attempt (id, order_id, provider, status, amount, currency, description, return_url, trace, expires_at,
                     close_requested_at, due_at, asked_by)
SELECT id, order_id, provider, status, nullif(amount, 0), nullif(currency, ''), description, nullif(return_url, ''),
       trace, expires_at, close_requested_at, due_at, asked_by
FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::bigint[], $6::text[], $7::text[], $8::text[],
            $9::bytea[], $10::timestamptz[], $11::timestamptz[], $12::timestamptz[], $13::bigint[])
    AS new (id, order_id, provider, status, amount, currency, description, return_url, trace, expires_at,
            close_requested_at, due_at, asked_by)
ORDER BY id
