SELECT sku, delta, reason FROM ledger WHERE key_digest = $1::bytea
