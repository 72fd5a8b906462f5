-- The first $4 waiting entries of the sale $3, among those for the SKUs $1 in the quantities $2, pair by pair.
SELECT sale_id, holder, document FROM entry WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM unnest($1::text[], $2::bigint[]) AS wanted (sku, quantity), LATERAL (
        SELECT ctid, place FROM entry
        WHERE status = 'waiting' AND sale_id = $3::bigint AND sku = wanted.sku
          AND quantity BETWEEN wanted.quantity AND wanted.quantity -- which leaves the planner only the right index
        ORDER BY quantity, place LIMIT $4::bigint
    ) AS front
    ORDER BY place LIMIT $4::bigint
))
ORDER BY place
