SELECT sku, state, quantity, restocked FROM hold WHERE order_id = $1::bigint ORDER BY sku
