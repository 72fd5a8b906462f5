SELECT id, document FROM sale WHERE name = $1::text
