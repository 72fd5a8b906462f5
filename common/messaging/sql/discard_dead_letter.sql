-- $1 id. No row if it is gone.
DELETE FROM dead_letter WHERE id = $1::bigint RETURNING id
