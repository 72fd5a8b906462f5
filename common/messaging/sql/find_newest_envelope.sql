-- $1 a queue to leave out.
SELECT envelope_id FROM reconcile_outbox WHERE queue <> $1::text ORDER BY envelope_id DESC LIMIT 1
