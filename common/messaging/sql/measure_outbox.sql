SELECT queue, sum(items) AS items, decode(min(encode(envelope_id, 'hex') COLLATE "C"), 'hex') AS oldest
FROM outbox GROUP BY queue
