-- Up to $2 offers of the sale $1 that lapse by $3, and the next one.
(SELECT sale_id, holder, document, lapses_at FROM entry
 WHERE sale_id = $1::bigint AND status = 'offered' AND lapses_at <= $3::timestamptz ORDER BY lapses_at LIMIT $2::bigint)
UNION ALL
(SELECT sale_id, holder, document, lapses_at FROM entry
 WHERE sale_id = $1::bigint AND status = 'offered' AND lapses_at > $3::timestamptz ORDER BY lapses_at LIMIT 1)
ORDER BY lapses_at
