-- Row by row: $1 the term of the statuses $3, in the millisecond $2. It goes if no order there has one of them any more.
DELETE FROM search_term WHERE ctid = ANY (ARRAY(
    SELECT found.ctid
    FROM unnest($1::bigint[], $2::bigint[], $3::text[]) AS suspect (hash, at, statuses),
         LATERAL (SELECT ctid FROM search_term WHERE term = hash AND millisecond = at OFFSET 0) AS found
    WHERE (SELECT true FROM orders WHERE id BETWEEN at << 22 AND (at << 22) + 4194303
               AND status = ANY (string_to_array(statuses, ' ')) LIMIT 1) IS NULL
))
