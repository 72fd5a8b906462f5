-- $1 id, $2 who, $3 how. A repeat keeps the first resolution.
UPDATE exception
SET status = 'resolved', resolved_at = coalesce(resolved_at, now()), resolved_by = coalesce(resolved_by, $2::text),
    resolution = coalesce(resolution, $3::text)
WHERE id = $1::bigint
RETURNING *, (SELECT asked_by FROM refund WHERE id = refund_id AND status = 'bounced') AS bounce_asked_by
