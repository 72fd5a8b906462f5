INSERT INTO ledger (sku, delta, total, reason, actor, key_digest, is_of_count, request)
VALUES ($1::text, $2::bigint, $3::bigint, $4::text, $5::text, $6::bytea, $7::boolean, $8::bytea)
