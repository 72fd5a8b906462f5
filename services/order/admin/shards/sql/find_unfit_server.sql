SELECT problem FROM (VALUES
    (current_setting('server_version_num')::integer < 150000,
     'a move needs Postgres 15 or later, and this is ' || current_setting('server_version')),
    (NOT current_setting('is_superuser')::boolean,
     format('a move needs a superuser in the admin URL, and %I is none', current_user)),
    (NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'orders' AND tablename = 'shard_move'),
     'it has no order schema. Run `orderly migrate`')
) AS checked (is_so, problem) WHERE is_so
