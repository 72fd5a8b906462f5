-- $1 milliseconds. Counts, by queue, the envelopes that have waited longer than that for a receipt.
SELECT queue, count(*) AS envelopes FROM outbox
WHERE sent_at < now() - $1::bigint * interval '1 ms' OR resends > 0
GROUP BY queue
