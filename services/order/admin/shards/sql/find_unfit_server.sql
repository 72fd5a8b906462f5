SELECT problem FROM (VALUES
    (current_setting('server_version_num')::integer < 150000,
     'a move needs Postgres 15 or later, and this is ' || current_setting('server_version')),
    (NOT pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'orders'), 'USAGE'),
     format('%I does not own the orders. Run: GRANT %s TO %1$I', current_user,
            (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'orders'))),
    (NOT has_database_privilege(current_database(), 'CREATE'),
     format('%I cannot publish or subscribe. Run: GRANT CREATE ON DATABASE %I TO %1$I', current_user, current_database())),
    (NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'orders' AND tablename = 'shard_move'),
     'it has no order schema. Run `orderly migrate`')
) AS checked (is_so, problem) WHERE is_so
