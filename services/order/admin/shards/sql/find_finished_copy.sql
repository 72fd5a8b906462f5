-- $1 the subscription. A row once every table is copied and follows the changes.
SELECT FROM pg_subscription s JOIN pg_subscription_rel ON srsubid = s.oid
WHERE subname = $1::text HAVING bool_and(srsubstate = 'r')
