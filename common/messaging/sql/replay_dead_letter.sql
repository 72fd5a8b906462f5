-- $1 id, $2 the new envelope's id, $3 that envelope. No row if the letter is gone, so it is replayed at most once.
-- The outbox relay publishes the row, as it does any that has no receipt.
WITH letter AS (DELETE FROM dead_letter WHERE id = $1::bigint RETURNING queue)
INSERT INTO outbox (envelope_id, queue, body) SELECT $2::bytea, queue, $3::bytea FROM letter
RETURNING queue
