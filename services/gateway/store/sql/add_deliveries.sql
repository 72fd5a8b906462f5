-- The webhook is locked. Row by row, in the order of their events.
INSERT INTO delivery (webhook_id, line, is_batch, event_id, event_type, events, body, due_at)
SELECT webhook, queue, is_batch, event_id, event_type, events, body,
       CASE WHEN place = min(place) OVER (PARTITION BY queue) AND (
           SELECT true FROM delivery WHERE webhook_id = webhook AND line = queue AND status = 'pending' LIMIT 1
       ) IS NULL THEN now() END
FROM unnest($1::bigint[], $2::bigint[], $3::boolean[], $4::text[], $5::text[], $6::bigint[], $7::bytea[])
     WITH ORDINALITY AS new (webhook, queue, is_batch, event_id, event_type, events, body, place)
ORDER BY place
RETURNING id
