-- Resolves the entries whose cause has gone.
UPDATE exception SET status = 'resolved', resolved_at = now(), resolved_by = 'orderly', resolution = gone.resolution
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[])
    AS gone (kind, payment_id, refund_id, provider, reference, resolution)
WHERE (exception.kind, exception.payment_id, exception.refund_id, exception.provider, exception.reference)
    = (gone.kind, gone.payment_id, gone.refund_id, gone.provider, gone.reference)
  AND exception.kind = ANY ($1::text[]) AND exception.payment_id = ANY ($2::text[]) AND status = 'open'
