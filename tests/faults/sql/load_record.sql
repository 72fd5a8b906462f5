-- What the clients asked and were told. Each buyer has one idempotency key. Times are Unix milliseconds.
CREATE SCHEMA told;
SET search_path = told;

CREATE UNLOGGED TABLE line (buyer text, sku text, quantity bigint, price bigint);
-- With neither an order nor a refusal, the client never learnt the outcome. Only a 202 has a deadline.
CREATE UNLOGGED TABLE request (buyer text, sent_at bigint, answered_at bigint, deadline bigint,
    last_undecided_at bigint, ended_at bigint, order_id bigint, refusal text);
CREATE UNLOGGED TABLE sighting (buyer text, order_id bigint, version bigint, status text, total bigint);
CREATE UNLOGGED TABLE charge (buyer text, order_id bigint, payment_id text);
-- A row for each answer, so a repeated key has several. A restock is of one unit.
CREATE UNLOGGED TABLE refund (buyer text, key text, id text, amount bigint, restocked_sku text);
CREATE UNLOGGED TABLE adjustment (sku text, delta bigint);
CREATE UNLOGGED TABLE surprise (buyer text, what text);
\copy line FROM line.tsv
\copy request FROM request.tsv
\copy sighting FROM sighting.tsv
\copy charge FROM charge.tsv
\copy refund FROM refund.tsv
\copy adjustment FROM adjustment.tsv
\copy surprise FROM surprise.tsv
CREATE INDEX ON line (buyer);

CREATE UNLOGGED TABLE sandbox_charge (reference text, payment_id text, order_id bigint, amount bigint, refunded bigint);
CREATE UNLOGGED TABLE sandbox_refund (id text, order_id bigint, amount bigint, status text);

CREATE VIEW accepted AS
SELECT id, buyer, status, total, refunded_total, status IN ('pending_payment', 'paying') AS is_unpaid,
       status IN ('paid', 'shipping', 'shipped', 'completed', 'refunding', 'refunded') AS is_paid
FROM orders.orders WHERE status NOT IN ('reserving', 'rejected');

-- Unpaid orders that their short pay window must end.
CREATE VIEW expiring AS
SELECT * FROM accepted a WHERE is_unpaid AND NOT EXISTS (SELECT FROM line WHERE buyer = a.buyer AND sku = 'sofa');

CREATE VIEW outbox AS
TABLE orders.outbox UNION ALL TABLE inventory.outbox UNION ALL TABLE payment.outbox UNION ALL TABLE timeout.outbox;

ANALYZE;
