SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS wanted (first, last),
     LATERAL (SELECT * FROM reconcile_hold WHERE order_id BETWEEN first AND last OFFSET 0) AS found
