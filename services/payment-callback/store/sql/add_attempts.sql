-- If another replica adds the same id first, the duplicate key has the batch decided again.
INSERT INTO attempt (id, order_id, provider, status, amount, currency, description, return_url, trace, expires_at,
                     close_requested_at, due_at, asked_by, method, options, gains_time)
SELECT id, order_id, provider, status, nullif(amount, 0), nullif(currency, ''), description, nullif(return_url, ''),
       trace, expires_at, close_requested_at, due_at, asked_by, method, options, gains_time
FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::bigint[], $6::text[], $7::text[], $8::text[],
            $9::bytea[], $10::timestamptz[], $11::timestamptz[], $12::timestamptz[], $13::bigint[], $14::text[],
            $15::bytea[], $16::boolean[])
    AS new (id, order_id, provider, status, amount, currency, description, return_url, trace, expires_at,
            close_requested_at, due_at, asked_by, method, options, gains_time)
ORDER BY id
