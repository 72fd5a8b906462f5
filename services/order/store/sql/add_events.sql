INSERT INTO event (event_count, body, is_of_stock) SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::boolean[])
