-- A status changes only along the transition table, and each change has a history row.
WITH allowed (from_status, to_statuses) AS (
    VALUES ('reserving', '{pending_payment,paid,rejected}'::text[]),
           ('pending_payment', '{paying,paid,cancelled}'),
           ('paying', '{pending_payment,paid,cancelled}'),
           ('paid', '{shipping,refunding}'),
           ('shipping', '{shipped,refunding}'),
           ('shipped', '{completed,refunding}'),
           ('completed', '{refunding}'),
           ('refunding', '{refunded}') -- or back to where it was
), step AS (
    SELECT order_id, version, from_status, to_status, lag(to_status, 1, 'reserving') OVER life AS reached,
           lag(from_status) OVER life AS came_from, lead(version) OVER life AS next_version
    FROM history WINDOW life AS (PARTITION BY order_id ORDER BY version)
)
SELECT buyer, format('order %s went from %s to %s after it reached %s', id, from_status, to_status, reached)
FROM step LEFT JOIN allowed USING (from_status) JOIN orders ON id = order_id
WHERE from_status <> reached
   OR (to_status = ANY (to_statuses) OR (from_status = 'refunding' AND to_status = came_from)) IS NOT TRUE

UNION ALL
SELECT buyer, format('order %s is %s, but its history ends at %s', id, status, to_status)
FROM orders LEFT JOIN step ON order_id = id AND next_version IS NULL
WHERE status <> coalesce(to_status, 'reserving')

UNION ALL
SELECT buyer, format('saw order %s as %s at version %s, which its history denies', order_id, status, version)
FROM seen_order s
WHERE NOT EXISTS (
    SELECT FROM step
    WHERE order_id = s.order_id AND to_status = s.status AND version <= s.version
      AND (next_version IS NULL OR s.version < next_version)
)
LIMIT 10;
