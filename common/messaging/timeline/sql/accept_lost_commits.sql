-- $1 the newest that was known when the recovery began.
UPDATE lost_commit SET recovered_at = now() WHERE recovered_at IS NULL AND id <= $1::bigint
