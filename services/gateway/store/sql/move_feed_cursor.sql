-- From $2 to $3. No row if another replica has moved it.
UPDATE webhook SET feed_cursor = $3::text, databases = $4::bigint WHERE id = $1::bigint AND feed_cursor = $2::text
RETURNING id
