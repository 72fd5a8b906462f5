-- $1 queue, $2 milliseconds since the moment up to which its consumer has seen everything, $3 the most rows.
-- A row is due 1 s before that moment, doubling with each resend up to 8 s.
UPDATE outbox SET resends = resends + 1, sent_at = clock_timestamp()
WHERE envelope_id = ANY (ARRAY(
    SELECT envelope_id FROM outbox
    WHERE queue = $1::text AND sent_at < now() - ($2::bigint + (1000 << least(resends, 3))) * interval '1 ms'
    ORDER BY envelope_id LIMIT $3::bigint FOR UPDATE SKIP LOCKED
))
RETURNING envelope_id, body
