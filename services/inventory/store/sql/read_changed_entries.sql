SELECT revision, document, ('x' || encode(substring(holder FOR 8), 'hex'))::bit(64)::bigint AS holder_prefix FROM entry
WHERE sale_id = $1::bigint AND revision > $2::bigint ORDER BY revision LIMIT $3::bigint
