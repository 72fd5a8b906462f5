INSERT INTO recent_settlement (buyer, message) SELECT * FROM unnest($1::text[], $2::bytea[])
