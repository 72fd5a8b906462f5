-- $1 the database's number, $2 the present home of each shard. No row if it is marked already.
UPDATE ownership SET retired_databases = retired_databases | 1 << $1::integer, version = version + 1,
    linked_databases = linked_databases | (SELECT bit_or(1 << home) FROM unnest($2::smallint[]) AS home),
    moved_to = ARRAY(SELECT nullif(home, number) FROM unnest($2::smallint[]) WITH ORDINALITY AS shard (home, n) ORDER BY n)
WHERE retired_databases >> $1::integer & 1 = 0 RETURNING number
