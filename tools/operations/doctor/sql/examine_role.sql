-- $1 the schema.
SELECT is_grave::integer, finding FROM (VALUES
    (current_setting('is_superuser')::boolean, false,
     format('Its role %I is a superuser, and so reaches every schema. Give it a role of its own.', current_user)),
    (EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace($1::text) AND NOT pg_has_role(relowner, 'USAGE')), true,
     format('Its role %I does not own all of its tables, so a migration would fail. Make it their owner.', current_user))
) AS checked (is_so, is_grave, finding) WHERE is_so
