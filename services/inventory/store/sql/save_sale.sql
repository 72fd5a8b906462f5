UPDATE sale SET name = $2::text, due_at = $3::timestamptz, ends_at = $4::timestamptz, is_counting = true, document = $5::bytea
WHERE id = $1::bigint
