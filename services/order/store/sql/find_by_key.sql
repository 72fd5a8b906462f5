SELECT id FROM orders WHERE buyer = $1::text AND key_digest = $2::bytea
