INSERT INTO timer (due_at, queue, items)
SELECT * FROM unnest($1::timestamptz[], $2::text[], $3::bytea[])
