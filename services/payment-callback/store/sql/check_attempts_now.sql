-- An attempt that is leased is being asked about already.
UPDATE attempt SET due_at = now() WHERE id = ANY ($1::text[]) AND NOT is_leased
