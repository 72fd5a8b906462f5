-- The setting is for the trigger guard_archive.
UPDATE archive_horizon SET archived_before = greatest(archived_before, $1::timestamptz)
WHERE only_row AND set_config('orderly.checks_migrations', 'on', true) = 'on'
