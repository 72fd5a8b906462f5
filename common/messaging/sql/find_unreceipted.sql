-- $1 milliseconds. The queues with an envelope that has waited longer than that for a receipt.
SELECT DISTINCT queue FROM outbox WHERE sent_at < now() - $1::bigint * interval '1 ms' OR resends > 0
