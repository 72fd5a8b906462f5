-- $1 the number that this order database should have. No row if it has.
SELECT number FROM ownership WHERE number <> $1::integer;
