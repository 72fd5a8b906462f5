-- $1 actor, $2 the command line
INSERT INTO audit (actor, method, path) VALUES ($1::text, 'COMMAND', $2::text);
