-- `connections` are those of the order service's role, other than the `orderly` command's.
SELECT (SELECT string_agg(name, ' ' ORDER BY name COLLATE "C") FROM migration) AS migrations,
       (SELECT count(*) FROM pg_stat_activity JOIN pg_namespace ON usesysid = nspowner AND nspname = 'orders'
        WHERE datname = current_database() AND application_name <> 'orderly') AS connections
