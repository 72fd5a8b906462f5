-- $1 schema, $2 its owner, who alone may use it, or '' for the session's own role. No row if it exists.
SELECT format('CREATE SCHEMA %I AUTHORIZATION %I', $1::text, coalesce(nullif($2::text, ''), session_user))
WHERE NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::text);
