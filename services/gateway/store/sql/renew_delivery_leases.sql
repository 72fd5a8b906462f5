-- $1 ids, $2 their calls, $3 the lease in milliseconds.
UPDATE delivery SET due_at = statement_timestamp() + $3::bigint * interval '1 ms'
WHERE id = ANY (ARRAY(
    SELECT id FROM delivery
    WHERE id = ANY ($1::text[]::bigint[]) AND is_leased
      AND (id, calls) IN (SELECT * FROM unnest($1::text[]::bigint[], $2::bigint[]))
    FOR NO KEY UPDATE SKIP LOCKED
))
