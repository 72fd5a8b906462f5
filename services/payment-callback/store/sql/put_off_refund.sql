-- $1 its id, $2 milliseconds.
UPDATE refund SET is_leased = false, due_at = now() + $2::bigint * interval '1 ms' WHERE id = $1::text
