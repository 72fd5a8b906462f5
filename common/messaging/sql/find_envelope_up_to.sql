SELECT queue FROM reconcile_outbox WHERE queue <> $1::text AND envelope_id <= $2::bytea LIMIT 1
