INSERT INTO event (event_count, body) SELECT * FROM unnest($1::bigint[], $2::bytea[])
