SELECT envelope_id, position FROM crash WHERE envelope_id = ANY ($1::bytea[])
