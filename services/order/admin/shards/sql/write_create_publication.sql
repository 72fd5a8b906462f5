SELECT format('CREATE PUBLICATION %I FOR TABLE shard_move_marker WITH (publish = %L)', name, 'insert, update, delete')
FROM shard_move
