SELECT format('%s orders: %s', sum(n), string_agg(n || ' ' || status, ', ' ORDER BY n DESC))
FROM (SELECT status, count(*) AS n FROM told.accepted GROUP BY status) s;

SELECT format('%s requests: %s polled after a 202, %s sold out, %s expired, %s without an outcome', count(*),
              count(deadline), count(*) FILTER (WHERE refusal = 'sold_out'),
              count(*) FILTER (WHERE refusal = 'request_expired'),
              count(*) FILTER (WHERE order_id IS NULL AND refusal IS NULL))
FROM told.request;

SELECT format('%s charges, %s refunds, %s restocks, %s entries for operators',
              (SELECT count(*) FROM told.sandbox_charge), (SELECT count(*) FROM told.sandbox_refund),
              (SELECT count(DISTINCT id) FROM told.refund WHERE restocked_sku IS NOT NULL),
              (SELECT count(*) FROM payment.exception));

SELECT format('during moves, buyers of %s: %s requests turned away, longest wait %s', whose,
              count(*) FILTER (WHERE was_repeated), coalesce(max(ms) || ' ms', 'brief'))
FROM (VALUES (true, 'the moving shards'), (false, 'other shards')) AS side (was_moving, whose)
LEFT JOIN told.pause USING (was_moving)
WHERE EXISTS (TABLE told.move) GROUP BY whose ORDER BY whose DESC;

SELECT format('%s waitlist entries, %s offers', count(*), count(offered_at)) FROM told.entry;
