-- $1 its name. Waits for the writing transactions that are open. Made apart from the subscription, which would wait for
-- itself if both databases were on one server.
SELECT FROM pg_create_logical_replication_slot($1::text, 'pgoutput')
