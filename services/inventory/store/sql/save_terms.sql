-- $1 a SKU, and then its terms in the order of common/domain/sku_terms.c.
UPDATE sku
SET title = $2::text, price = $3::bigint, currency = $4::text, seller = $5::text, limit_per_buyer = $6::bigint,
    one_unpaid_order = $7::boolean, sale_starts_at = $8::timestamptz, sale_ends_at = $9::timestamptz,
    paused = $10::boolean, pay_window_ms = $11::bigint, hidden = $12::boolean
WHERE sku = $1::text
