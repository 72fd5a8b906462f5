-- $1 an id, $2 what is known. Nobody is told of this row, or telling would never end.
INSERT INTO commit_log VALUES ($1::bigint, $2::bytea) ON CONFLICT DO NOTHING
