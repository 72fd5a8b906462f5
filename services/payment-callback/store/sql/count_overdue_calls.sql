-- Calls that no replica has begun a minute after they fell due, also those that wait for their turn.
SELECT provider, count(*) FROM (
    SELECT provider FROM attempt WHERE due_at < now() - interval '1 minute'
    UNION ALL
    SELECT provider FROM refund WHERE due_at < now() - interval '1 minute'
) AS overdue
GROUP BY provider
