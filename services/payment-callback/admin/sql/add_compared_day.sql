INSERT INTO bill_day (provider, began_at) VALUES ($1::text, $2::timestamptz) ON CONFLICT DO NOTHING
