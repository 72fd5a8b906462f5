-- $1 the lowest id to answer with. Where the newest thousand orders begin.
SELECT greatest((SELECT id FROM orders ORDER BY id DESC OFFSET 1000 LIMIT 1), $1::bigint) AS id
