-- $1 provider, $2 a pool, $3 the most calls, $4 the microseconds between them.
SELECT take_turns($1::text || ' ' || $2::text, $4::bigint * interval '1 us', count(*)) AS turns
FROM (
    SELECT due_at FROM (
        SELECT 'creates' AS pool, provider, due_at FROM attempt WHERE is_urgent AND close_requested_at IS NULL
        UNION ALL
        SELECT 'closes', provider, due_at FROM attempt WHERE is_urgent AND close_requested_at IS NOT NULL
        UNION ALL
        SELECT 'checks', provider, due_at FROM attempt WHERE NOT is_urgent
        UNION ALL
        SELECT 'refunds', provider, due_at FROM refund
    ) AS call
    WHERE pool = $2::text AND provider = $1::text AND due_at <= statement_timestamp() LIMIT $3::bigint
) AS due
