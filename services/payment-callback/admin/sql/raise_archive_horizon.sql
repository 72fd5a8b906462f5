UPDATE archive_horizon SET archived_before = greatest(archived_before, $1::timestamptz) WHERE only_row
