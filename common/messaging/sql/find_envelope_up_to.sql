SELECT queue FROM reconcile_outbox WHERE queue <> 'timeout' AND envelope_id <= $1::bytea LIMIT 1
