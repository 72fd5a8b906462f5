-- What an order service that writes each order in its own transaction would keep. See baseline.pgbench.
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS baseline CASCADE;
CREATE SCHEMA baseline;

CREATE TABLE baseline.stock (
    sku text PRIMARY KEY,
    available bigint NOT NULL CHECK (available >= 0),
    reserved bigint NOT NULL,
    price bigint NOT NULL
);

CREATE TABLE baseline.orders (
    id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    buyer text NOT NULL,
    idempotency_key text NOT NULL,
    status smallint NOT NULL,
    total bigint NOT NULL,
    lines jsonb NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE UNIQUE INDEX orders_by_key ON baseline.orders (buyer, idempotency_key);
CREATE INDEX orders_by_buyer ON baseline.orders (buyer, id);
CREATE INDEX unpaid_orders ON baseline.orders (expires_at) WHERE status = 1;

CREATE TABLE baseline.history (
    order_id bigint,
    version integer,
    status smallint,
    changed_at timestamptz DEFAULT now(),
    PRIMARY KEY (order_id, version)
);

CREATE TABLE baseline.holds (
    order_id bigint,
    sku text,
    quantity integer,
    PRIMARY KEY (order_id, sku)
);

INSERT INTO baseline.stock (sku, available, reserved, price)
SELECT 'sku-' || number, 1000000000, 0, 1999 FROM generate_series(1, 10000) AS number;
