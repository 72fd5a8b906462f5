SELECT DISTINCT provider FROM reconcile_money
WHERE provider <> 'by-hand' AND booked_at >= $1::timestamptz AND booked_at < $2::timestamptz
