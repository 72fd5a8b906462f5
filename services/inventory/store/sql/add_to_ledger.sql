INSERT INTO ledger (sku, delta, total, reason, actor, key_digest)
VALUES ($1::text, $2::bigint, $3::bigint, $4::text, $5::text, $6::bytea)
