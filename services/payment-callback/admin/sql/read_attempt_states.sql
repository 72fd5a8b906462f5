-- $1 payment ids, $2 provider.
SELECT found.* FROM unnest($1::text[]) AS wanted (key),
     LATERAL (SELECT * FROM reconcile_attempt WHERE id = key OFFSET 0) AS found
WHERE provider = $2::text
