INSERT INTO entry (sale_id, holder, revision, place, quantity, lapses_at, status, sku, account, document)
SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::bigint[], $4::bigint[], $5::bigint[], $6::timestamptz[], $7::text[],
                     $8::text[], $9::text[], $10::bytea[])
ON CONFLICT (sale_id, holder) DO UPDATE
SET (revision, place, quantity, lapses_at, status, sku, account, document) = (excluded.revision, excluded.place,
    excluded.quantity, excluded.lapses_at, excluded.status, excluded.sku, excluded.account, excluded.document)
