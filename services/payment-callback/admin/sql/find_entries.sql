-- The entries of the operators' queue that these findings have, by the findings' position from 1.
SELECT position, entry.*
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[]) WITH ORDINALITY
         AS finding (kind, payment_id, refund_id, provider, reference, position),
     LATERAL (
         SELECT id, resolved_by FROM reconcile_exception AS queued
         WHERE (queued.kind, queued.payment_id, queued.refund_id, queued.provider, queued.reference)
             = (finding.kind, finding.payment_id, finding.refund_id, finding.provider, finding.reference)
         OFFSET 0
     ) AS entry
