-- Every envelope arrived, and the only dead letters are poison items, once each.
WITH dead AS (
    SELECT queue, reason, substring(encode(body, 'escape') FROM 'poison-\d{9}') AS mark
    FROM (TABLE order_dead_letter UNION ALL TABLE inventory.dead_letter
          UNION ALL TABLE payment.dead_letter UNION ALL TABLE timeout.dead_letter) l
)
SELECT NULL, format('%s dead letters on %s: %s', count(*), queue, reason)
FROM dead GROUP BY queue, reason, mark HAVING mark IS NULL OR count(*) > 1

UNION ALL
SELECT NULL, format('%s envelopes for %s have no receipt', count(*), queue) FROM outbox GROUP BY queue
LIMIT 10;
