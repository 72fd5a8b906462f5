-- $1 the order, then the page.
SELECT *, encode(trace, 'hex') AS trace_id FROM audit WHERE order_id = $1::bigint AND id < $2::bigint
ORDER BY id DESC LIMIT $3::bigint
