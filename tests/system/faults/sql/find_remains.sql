-- What a move has left on this server.
SELECT 'the slot ' || slot_name FROM pg_replication_slots
UNION ALL SELECT 'the publication ' || pubname FROM pg_publication
UNION ALL SELECT 'the subscription ' || subname FROM pg_subscription
UNION ALL SELECT 'the replication origin ' || roname FROM pg_replication_origin;
