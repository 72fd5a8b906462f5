INSERT INTO sales SELECT * FROM json_populate_recordset(NULL::sales, $1::json)
ON CONFLICT (span, at, sku, currency) DO UPDATE
SET first_order_id = least(sales.first_order_id, excluded.first_order_id), orders = sales.orders + excluded.orders,
    units = sales.units + excluded.units, gross = sales.gross + excluded.gross, discount = sales.discount + excluded.discount,
    tax = sales.tax + excluded.tax, included_tax = sales.included_tax + excluded.included_tax,
    shipping = sales.shipping + excluded.shipping, refunded = sales.refunded + excluded.refunded
