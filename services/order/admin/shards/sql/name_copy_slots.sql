-- No row if the subscription found no table to copy.
SELECT format('pg\_%s\_sync\_%%\_%s', s.oid, (SELECT system_identifier FROM pg_control_system())) AS pattern
FROM pg_subscription s JOIN shard_move ON subname = name
WHERE EXISTS (SELECT FROM pg_subscription_rel WHERE srsubid = s.oid)
