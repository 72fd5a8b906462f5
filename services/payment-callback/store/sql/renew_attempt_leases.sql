-- $1 ids, $2 their calls, $3 the lease in milliseconds. A locked row can wait for the next renewal.
UPDATE attempt SET due_at = statement_timestamp() + $3::bigint * interval '1 ms'
WHERE id = ANY (ARRAY(
    SELECT id FROM attempt
    WHERE id = ANY ($1::text[]) AND is_leased AND (id, calls) IN (SELECT * FROM unnest($1::text[], $2::bigint[]))
    FOR NO KEY UPDATE SKIP LOCKED
))
