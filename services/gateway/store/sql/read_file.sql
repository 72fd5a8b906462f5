SELECT count(*), string_agg(data, '' ORDER BY part) AS data FROM file_part
WHERE owner = $1::text AND file = $2::text AND part <= $3::bigint
