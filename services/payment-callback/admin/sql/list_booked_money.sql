-- $4 rows that were booked before $3, after the time $1 in microseconds and the payment id $2.
SELECT provider, payment_id, reference, (extract(epoch FROM booked_at) * 1000000)::bigint AS microseconds
FROM reconcile_money
WHERE (booked_at, payment_id) > (timestamptz 'epoch' + $1::bigint * interval '1 microsecond', $2::text)
  AND booked_at < $3::timestamptz
ORDER BY booked_at, payment_id FETCH FIRST ($4::bigint) ROWS WITH TIES
