SELECT count(*) FROM attempt
WHERE provider = $1::text AND is_urgent AND close_requested_at IS NULL AND due_at <= statement_timestamp()
