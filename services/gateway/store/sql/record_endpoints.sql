-- Row by row: $1 a webhook, and $2 whether a call to it succeeded.
UPDATE webhook
SET failures = CASE WHEN has_worked THEN 0 ELSE failures + calls END, tried_at = now(),
    last_delivered_at = CASE WHEN has_worked THEN now() ELSE last_delivered_at END
FROM (SELECT id, bool_or(worked) AS has_worked, count(*) AS calls
      FROM unnest($1::bigint[], $2::boolean[]) AS ended (id, worked) GROUP BY id) AS results
WHERE webhook.id = results.id
