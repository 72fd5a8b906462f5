-- $1 a table, $2 its key, $3 and $4 the range.
SELECT format('SELECT coalesce((SELECT %2$I FROM %1$I WHERE %2$I > %3$L AND %2$I < %4$L
                                ORDER BY %2$I OFFSET 5000 LIMIT 1), %4$L) AS key',
              $1::text, $2::text, $3::text, $4::text)
