-- $1 provider, $2 reference, $3 the payment id or ''.
SELECT payment_id FROM charge WHERE provider = $1::text AND reference = $2::text AND $3::text IN ('', payment_id) LIMIT 1
