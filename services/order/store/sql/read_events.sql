-- Batches from number $1 on, until they hold $2 events.
SELECT number, body, is_of_stock FROM (
    SELECT number, body, is_of_stock, sum(event_count) OVER (ORDER BY number) - event_count AS events_before
    FROM (SELECT * FROM event WHERE number >= $1::bigint ORDER BY number LIMIT $2::bigint) AS oldest
) AS counted
WHERE events_before < $2::bigint ORDER BY number
