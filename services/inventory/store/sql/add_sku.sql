-- $1 a SKU, which save_terms.sql then gives its terms. A column that a later migration adds needs a default.
INSERT INTO sku (sku, title, price, currency, seller, limit_per_buyer, one_unpaid_order, paused, pay_window_ms)
VALUES ($1::text, '', 0, '', '', 0, false, false, 0)
RETURNING id
