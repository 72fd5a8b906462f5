INSERT INTO dispute (payment_id, id, reference, status, amount, reason, version, updated_at)
VALUES ($1::text, $2::text, $3::text, $4::text, $5::bigint, $6::text, $7::bigint, coalesce($8::timestamptz, 'epoch'))
ON CONFLICT (payment_id, id) DO UPDATE
SET status = excluded.status, amount = excluded.amount, reason = excluded.reason, version = excluded.version,
    updated_at = excluded.updated_at
