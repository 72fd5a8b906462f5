-- $1 role, $2 its SCRAM verifier or ''. No row if the role exists.
-- An administrator who is no superuser must be a member of a role to give it a schema.
SELECT format('CREATE ROLE %1$I LOGIN PASSWORD %2$L; GRANT %1$I TO CURRENT_USER', $1::text, nullif($2::text, ''))
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = $1::text);
