SELECT began_at FROM bill_day WHERE provider = $1::text AND began_at < $2::timestamptz ORDER BY began_at DESC LIMIT 400
