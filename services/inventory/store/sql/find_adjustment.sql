SELECT sku, delta, reason, request FROM ledger WHERE key_digest = $1::bytea
