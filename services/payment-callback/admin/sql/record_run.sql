INSERT INTO last_reconciliation (finished_at, outcome, findings) VALUES (now(), $1::text, $2::bigint)
ON CONFLICT (only_row) DO UPDATE
SET finished_at = excluded.finished_at, outcome = excluded.outcome, findings = excluded.findings
