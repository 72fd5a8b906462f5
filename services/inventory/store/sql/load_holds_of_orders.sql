-- $1 order ids. The SKUs are locked.
SELECT * FROM hold WHERE order_id = ANY ($1::bigint[])
