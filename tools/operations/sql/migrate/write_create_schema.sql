-- $1 schema, $2 its owner, who alone may use it. No row if it exists.
SELECT format('CREATE SCHEMA %I AUTHORIZATION %I', $1::text, $2::text)
WHERE NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::text);
