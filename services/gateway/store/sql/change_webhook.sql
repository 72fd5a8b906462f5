-- NULL leaves a column as it is.
UPDATE webhook
SET url = coalesce($2::text, url), types = coalesce($3::text, types), is_batched = coalesce($4::boolean, is_batched),
    is_paused = coalesce($5::boolean, is_paused), failures = 0
WHERE id = $1::bigint
