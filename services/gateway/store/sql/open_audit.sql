-- Row by row; $5 is whether the action was allowed, and $6 an order id or 0. Returns the ids in that order.
WITH entry AS MATERIALIZED (
    SELECT nextval('audit_id_seq') AS id, *
    FROM unnest($1::text[], $2::text[], $3::text[], $4::bytea[], $5::boolean[], $6::bigint[])
         WITH ORDINALITY AS asked (actor, method, path, trace, is_allowed, order_id, place)
), added AS (
    INSERT INTO audit (id, actor, method, path, trace, status, order_id) OVERRIDING SYSTEM VALUE
    SELECT id, actor, method, path, substring(trace FOR 16), CASE WHEN NOT is_allowed THEN 403 END, nullif(order_id, 0)
    FROM entry
)
SELECT id FROM entry ORDER BY place
