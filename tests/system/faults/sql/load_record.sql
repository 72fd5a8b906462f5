-- What the clients asked and were told. Each buyer has one idempotency key. Times are Unix milliseconds.
CREATE SCHEMA told;
SET search_path = told;

CREATE UNLOGGED TABLE line (buyer text, sku text, quantity bigint, price bigint);
-- With neither an order nor a refusal, the client never learnt the outcome. Only a 202 has a deadline.
CREATE UNLOGGED TABLE request (buyer text, sent_at bigint, answered_at bigint, deadline bigint,
    last_undecided_at bigint, ended_at bigint, order_id bigint, refusal text);
CREATE UNLOGGED TABLE seen_order (buyer text, order_id bigint, version bigint, status text, total bigint);
CREATE UNLOGGED TABLE charge (buyer text, order_id bigint, payment_id text);
-- A row for each answer, so a repeated key has several. A restock is of one unit.
CREATE UNLOGGED TABLE refund (buyer text, key text, id text, amount bigint, restocked_sku text);
CREATE UNLOGGED TABLE adjustment (sku text, delta bigint);
CREATE UNLOGGED TABLE surprise (buyer text, what text);
-- The requests that were slow, or had to be repeated after a 503 or silence, from the first try to the answer.
CREATE UNLOGGED TABLE wait (buyer text, began_at bigint, ended_at bigint, was_repeated boolean);
CREATE UNLOGGED TABLE withdrawal (buyer text, sent_at bigint);
-- As staff saw the waitlist at the end. Each entry is for one shoe.
CREATE UNLOGGED TABLE entry (buyer text, rank bigint, created_at bigint, offered_at bigint);
\copy withdrawal FROM withdrawal.tsv
\copy entry FROM entry.tsv
\copy line FROM line.tsv
\copy request FROM request.tsv
\copy seen_order FROM seen_order.tsv
\copy charge FROM charge.tsv
\copy refund FROM refund.tsv
\copy adjustment FROM adjustment.tsv
\copy surprise FROM surprise.tsv
\copy wait FROM wait.tsv
CREATE INDEX ON line (buyer);

CREATE UNLOGGED TABLE move (shards integer[], began_at bigint, ended_at bigint);
\copy move FROM move.tsv

CREATE FUNCTION shard_of(buyer text) RETURNS integer RETURN get_byte(sha256(convert_to(buyer, 'UTF8')), 0) % 64;

CREATE VIEW pause AS
SELECT buyer, w.ended_at - w.began_at AS ms, was_repeated, shard_of(buyer) = ANY (shards) AS was_moving
FROM wait w JOIN move m ON w.began_at BETWEEN m.began_at AND m.ended_at;

-- A request whose shard leaves under it ends as expired at once, and can be repeated. These are the others.
CREATE VIEW expiry AS
SELECT * FROM request r
WHERE refusal = 'request_expired' AND NOT EXISTS (
    SELECT FROM move m WHERE shard_of(buyer) = ANY (shards) AND r.sent_at <= m.ended_at AND m.began_at <= r.ended_at
);

-- Each of these tables over all order databases, with every row, be its shard served there or not.
SELECT format('CREATE VIEW %I AS %s', name,
              string_agg(format('SELECT %L AS database, * FROM %I.%I', nspname, nspname, source), ' UNION ALL '))
FROM (VALUES ('orders', 'orders'), ('history', 'history'), ('payment_reference', 'payment_reference'),
             ('ownership', 'ownership')) AS gathered (name, source), pg_namespace
WHERE nspname ~ '^orders\d*$' GROUP BY name
UNION ALL
SELECT format('CREATE VIEW %I AS %s', 'order_' || source, string_agg(format('TABLE %I.%I', nspname, source), ' UNION ALL '))
FROM unnest('{outbox,dead_letter}'::text[]) AS source, pg_namespace
WHERE nspname ~ '^orders\d*$' GROUP BY source \gexec

CREATE UNLOGGED TABLE sandbox_charge (reference text, payment_id text, order_id bigint, amount bigint, refunded bigint);
CREATE UNLOGGED TABLE sandbox_refund (id text, order_id bigint, amount bigint, status text);

CREATE VIEW accepted AS
SELECT id, buyer, status, total, refunded_total, status IN ('pending_payment', 'paying') AS is_unpaid,
       status IN ('paid', 'shipping', 'shipped', 'completed', 'refunding', 'refunded') AS is_paid
FROM orders WHERE status NOT IN ('reserving', 'rejected');

-- Unpaid orders that their short pay window must end.
CREATE VIEW expiring AS
SELECT * FROM accepted a WHERE is_unpaid AND NOT EXISTS (SELECT FROM line WHERE buyer = a.buyer AND sku = 'sofa');

CREATE VIEW outbox AS
TABLE order_outbox UNION ALL TABLE inventory.outbox UNION ALL TABLE payment.outbox UNION ALL TABLE timeout.outbox;

ANALYZE;
