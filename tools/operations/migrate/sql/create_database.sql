-- $1 database. No row if it exists.
SELECT format('CREATE DATABASE %I ENCODING UTF8 TEMPLATE template0', $1::text)
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = $1::text);
