-- The LATERAL keeps a plan that was made while the table was tiny from reading all of it later.
UPDATE audit SET status = new.status
FROM unnest($1::bigint[], $2::bigint[]) AS new (id, status),
     LATERAL (SELECT ctid FROM audit WHERE id = new.id OFFSET 0) AS found
WHERE audit.ctid = found.ctid
