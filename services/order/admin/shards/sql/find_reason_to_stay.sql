-- $1 whether its events may go unread.
SELECT problem FROM ownership, LATERAL (VALUES
    (number = 0, 'database 0 publishes the events of stock, and cannot be retired'),
    (shards | frozen <> 0 OR EXISTS (TABLE shard_move), 'it still has shards. Move them away first'),
    (EXISTS (TABLE dead_letter), 'it has dead letters. Replay or discard them first'),
    (EXISTS (SELECT FROM event WHERE number IS NULL OR number > (SELECT position FROM progress WHERE job = 'index events')),
     'its latest sales are not counted yet. Try again in a moment'),
    (NOT $1::boolean AND EXISTS (TABLE event),
     'it has events of the last 7 days. Wait, or give --forget-events once every reader and webhook has them')
) AS checked (is_so, problem) WHERE is_so
