-- No row if the owner has $5 parts already.
INSERT INTO file_part (owner, file, part, data) SELECT $1::text, $2::text, $3::bigint, $4::bytea
WHERE (SELECT count(*) FROM file_part WHERE owner = $1::text) < $5::bigint
ON CONFLICT (owner, file, part) DO UPDATE SET data = excluded.data
RETURNING part
