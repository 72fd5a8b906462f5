SELECT finished_at, outcome <> 'incomplete' AS was_complete FROM last_reconciliation
