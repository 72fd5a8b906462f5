-- $1 the names of the migrations that this release knows, separated by spaces.
SELECT name FROM migration WHERE name <> ALL (string_to_array($1::text, ' '))
