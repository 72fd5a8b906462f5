INSERT INTO reported_order (order_id, paid_at, figures) SELECT * FROM unnest($1::bigint[], $2::timestamptz[], $3::bytea[])
ON CONFLICT (order_id) DO UPDATE SET figures = excluded.figures
