-- In key order, and before any refund, so that transactions cannot deadlock.
SELECT * FROM attempt WHERE id = ANY ($1::text[]) ORDER BY id FOR NO KEY UPDATE
