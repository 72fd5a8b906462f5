-- $1 sales and $2 holders, pair by pair. The sales are locked.
SELECT hold.* FROM unnest($1::bigint[], $2::bytea[]) AS wanted (sale_id, holder),
     LATERAL (SELECT * FROM hold WHERE sale_id = wanted.sale_id AND holder = wanted.holder OFFSET 0) AS hold
