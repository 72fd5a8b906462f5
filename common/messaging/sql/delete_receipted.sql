-- $1 envelope ids. A row that another replica is resending is skipped: the resend earns another receipt.
DELETE FROM outbox WHERE envelope_id = ANY (ARRAY(
    SELECT envelope_id FROM outbox WHERE envelope_id = ANY ($1::bytea[]) FOR UPDATE SKIP LOCKED
))
