SELECT *, encode(trace, 'hex') AS trace_id FROM audit WHERE id < $1::bigint ORDER BY id DESC LIMIT $2::bigint
