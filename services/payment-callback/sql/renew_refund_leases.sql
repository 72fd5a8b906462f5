-- $1 ids, $2 their calls, $3 the lease in milliseconds. A locked row can wait for the next renewal.
UPDATE refund SET due_at = statement_timestamp() + $3::bigint * interval '1 ms'
WHERE id = ANY (ARRAY(
    SELECT id FROM unnest($1::text[], $2::bigint[]) AS held (id, calls) JOIN refund USING (id, calls)
    WHERE id = ANY ($1::text[]) AND is_leased FOR NO KEY UPDATE OF refund SKIP LOCKED
))
