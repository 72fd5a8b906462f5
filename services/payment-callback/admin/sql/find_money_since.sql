SELECT FROM reconcile_money WHERE booked_at >= $2::timestamptz AND provider = $1::text LIMIT 1
