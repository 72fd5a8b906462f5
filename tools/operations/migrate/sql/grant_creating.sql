-- $1 a role, $2 the GRANT or the REVOKE.
SELECT format($2::text, current_database(), $1::text);
