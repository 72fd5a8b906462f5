-- Timers make no difference to the books.
SELECT envelope_id FROM reconcile_outbox WHERE queue <> 'timeout' ORDER BY envelope_id DESC LIMIT 1
