INSERT INTO dead_letter (queue, reason, body) VALUES ($1::text, $2::text, $3::bytea)
