-- All that is known of one buyer.
SELECT array_agg(id) AS ids FROM (SELECT id FROM told.orders WHERE buyer = :'buyer' UNION ALL SELECT 0) o \gset
SELECT 'asked for ' || (to_jsonb(t) - 'buyer')::text FROM told.line t WHERE buyer = :'buyer';
SELECT format('request at %s %s', to_timestamp(sent_at / 1000.0), jsonb_strip_nulls(to_jsonb(t) - 'buyer'))
FROM told.request t WHERE buyer = :'buyer' ORDER BY sent_at;
SELECT DISTINCT format('saw order %s at version %s as %s', order_id, version, status)
FROM told.seen_order WHERE buyer = :'buyer' ORDER BY 1;
SELECT 'was promised the refund ' || (to_jsonb(t) - 'buyer')::text FROM told.refund t WHERE buyer = :'buyer';
SELECT format('order %s is %s, total %s, refunded %s', id, status, total, refunded_total)
FROM told.orders WHERE id = ANY (:'ids');
SELECT format('history of %s: version %s at %s, %s to %s (%s, %s)', order_id, version, at, from_status, to_status,
              source, reason)
FROM told.history WHERE order_id = ANY (:'ids') ORDER BY order_id, version;
SELECT format('hold of %s: %s %s %s, %s restocked', order_id, quantity, sku, state, restocked)
FROM inventory.hold WHERE order_id = ANY (:'ids');
SELECT format('attempt %s is %s after %s calls, next at %s', id, status, calls, due_at)
FROM payment.attempt WHERE order_id = ANY (:'ids');
SELECT 'provider charged ' || to_jsonb(t)::text FROM told.sandbox_charge t WHERE order_id = ANY (:'ids');
SELECT 'provider refunded ' || to_jsonb(t)::text FROM told.sandbox_refund t WHERE order_id = ANY (:'ids');
