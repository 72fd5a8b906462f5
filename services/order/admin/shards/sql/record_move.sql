INSERT INTO shard_move (name, shards, source, target) VALUES ($1::text, $2::bigint, $3::integer, $4::integer)
