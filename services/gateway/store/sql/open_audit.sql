-- $5 is whether the action was allowed. If not, its outcome is known already. $6 is an order id, or 0.
INSERT INTO audit (actor, method, path, trace, status, order_id)
VALUES ($1::text, $2::text, $3::text, substring($4::bytea FOR 16), CASE WHEN NOT $5::boolean THEN 403 END,
        nullif($6::bigint, 0))
RETURNING id
