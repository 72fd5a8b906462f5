INSERT INTO sku (sku, title, price, currency, seller, limit_per_buyer, one_unpaid_order, sale_starts_at, sale_ends_at,
                 paused, pay_window_ms)
VALUES ($1::text, $2::text, $3::bigint, $4::text, $5::text, $6::bigint, $7::boolean, $8::timestamptz, $9::timestamptz,
        $10::boolean, $11::bigint)
RETURNING id
