-- As list_exceptions, with the order $5.
SELECT * FROM exception
WHERE order_id = $5::bigint AND $1::text IN ('', status) AND $2::text IN ('', source) AND id < $3::bigint
ORDER BY id DESC LIMIT $4::bigint
