-- If another replica has just used one of the keys, this fails and the batch is run again, finding that order.
-- Inserting in key order keeps the two from deadlock.
INSERT INTO orders (id, buyer, key_digest, document, version, status)
SELECT *, 1, 'reserving' FROM unnest($1::bigint[], $2::text[], $3::bytea[], $4::bytea[]) AS new (id, buyer, key_digest)
ORDER BY buyer COLLATE "C", key_digest
