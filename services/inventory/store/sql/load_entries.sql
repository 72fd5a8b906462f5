-- $1 sales and $2 holders, pair by pair.
SELECT entry.* FROM unnest($1::bigint[], $2::bytea[]) AS wanted (sale_id, holder),
     LATERAL (SELECT sale_id, holder, document FROM entry WHERE sale_id = wanted.sale_id AND holder = wanted.holder OFFSET 0) AS entry
