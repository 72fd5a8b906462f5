-- $1 entries, $2 the actor.
UPDATE exception SET status = 'resolved', resolved_at = now(), resolved_by = $2::text, resolution = 'Repaired.'
WHERE id = ANY ($1::bigint[]) AND status = 'open'
