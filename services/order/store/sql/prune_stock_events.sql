DELETE FROM stock_event WHERE id = ANY (ARRAY(SELECT id FROM stock_event WHERE at < $1::timestamptz ORDER BY at LIMIT $2::bigint))
