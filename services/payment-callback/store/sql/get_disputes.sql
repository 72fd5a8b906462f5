SELECT * FROM dispute WHERE payment_id = $1::text ORDER BY id
