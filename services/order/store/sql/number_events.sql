-- Under the lock of the job $1, numbers up to $2 committed batches. An order's events keep their order, since each
-- was committed under that order's row lock before the next was written.
WITH waiting AS MATERIALIZED (
    SELECT ctid, row_number() OVER (ORDER BY id) + (SELECT position FROM progress WHERE job = $1::text) AS number
    FROM (SELECT ctid, id FROM event WHERE number IS NULL ORDER BY id LIMIT $2::bigint) AS oldest
), numbered AS (
    UPDATE event SET number = waiting.number FROM waiting WHERE event.ctid = waiting.ctid
)
UPDATE progress SET position = (SELECT max(number) FROM waiting) WHERE job = $1::text AND EXISTS (SELECT FROM waiting)
