SELECT coalesce(sum(amount) FILTER (WHERE status = 'succeeded' AND NOT is_overruled), 0)::bigint AS paid,
       coalesce(bool_or(calls > 0 AND due_at IS NOT NULL), false) AS is_unsure
FROM refund WHERE payment_id = $1::text AND reference = $2::text
