-- The shards that were here and have left, each with the database that it went to.
SELECT place - 1 AS shard, home::bigint
FROM ownership, unnest(moved_to) WITH ORDINALITY AS moved (home, place)
WHERE only_row AND home IS NOT NULL
