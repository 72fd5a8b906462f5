-- $1 a table, $2 its key, $3 SQL that raises a key, $4 the range's end so far.
SELECT format('SELECT greatest(max(%2$I) %3$s, %4$L) AS key FROM %1$I', $1::text, $2::text, $3::text, $4::text)
