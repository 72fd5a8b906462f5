-- $1 and $2 the page. A body is left to find_dead_letters.sql, since a hundred of them can be large.
SELECT id FROM dead_letter WHERE id < $1::bigint ORDER BY id DESC LIMIT $2::bigint
