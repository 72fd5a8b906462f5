-- $1 a LIKE pattern for the scenario's buyers.
SELECT format('  %s of %s is %s', id, buyer, status) || coalesce((
    SELECT string_agg(format(E'\n    %s v%s %s -> %s (%s: %s)', to_char(at, 'HH24:MI:SS.MS'), h.version, from_status,
                             to_status, source, reason), '' ORDER BY h.version)
    FROM orders.history h WHERE order_id = o.id
), '')
FROM orders.orders o WHERE buyer LIKE $1 ORDER BY id DESC LIMIT 5
