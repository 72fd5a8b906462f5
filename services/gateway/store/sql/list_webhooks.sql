-- $1 an id, or 0 for all.
SELECT id, url, types, is_batched, is_paused, created_at, last_delivered_at, failures,
       (SELECT changed_at FROM delivery WHERE webhook_id = webhook.id AND status = 'pending' ORDER BY id LIMIT 1)
           AS oldest_pending_at,
       EXISTS (SELECT FROM delivery WHERE webhook_id = webhook.id AND status = 'failed') AS has_failed_deliveries
FROM webhook WHERE $1::bigint IN (0, id) ORDER BY id DESC
