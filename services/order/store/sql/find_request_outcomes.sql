-- $1 envelope ids, $2 positions. `asker` counts those pairs from 1.
SELECT asker, first_position, outcomes
FROM unnest($1::bytea[], $2::bigint[]) WITH ORDINALITY AS wanted (envelope_id, position, asker),
     LATERAL (SELECT * FROM request WHERE envelope_id = wanted.envelope_id AND first_position <= wanted.position
              ORDER BY first_position DESC LIMIT 1) AS found
