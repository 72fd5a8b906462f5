SELECT FROM refund WHERE payment_id = $1::text AND reference = $2::text LIMIT 1
