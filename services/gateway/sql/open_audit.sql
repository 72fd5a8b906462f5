-- $5 is whether the action was allowed. If not, its outcome is known already.
INSERT INTO audit (actor, method, path, trace, status)
VALUES ($1::text, $2::text, $3::text, $4::bytea, CASE WHEN NOT $5::boolean THEN 403 END)
RETURNING id
