-- A SKU's row lock also guards its holds and its ledger.
CREATE TABLE sku (
    sku              text COLLATE "C" PRIMARY KEY,
    id               bigint GENERATED ALWAYS AS IDENTITY UNIQUE, -- orders the lists
    version          bigint NOT NULL DEFAULT 0,
    title            text NOT NULL,
    price            bigint NOT NULL CHECK (price >= 0),
    currency         text NOT NULL,
    seller           text NOT NULL,
    limit_per_buyer  bigint NOT NULL, -- 0 is no limit
    one_unpaid_order boolean NOT NULL,
    sale_starts_at   timestamptz,
    sale_ends_at     timestamptz,
    paused           boolean NOT NULL,
    pay_window_ms    bigint NOT NULL, -- 0 is the order service's default
    available        bigint NOT NULL DEFAULT 0 CHECK (available >= 0),
    reserved         bigint NOT NULL DEFAULT 0 CHECK (reserved >= 0),
    sold             bigint NOT NULL DEFAULT 0 CHECK (sold >= 0)
) WITH (fillfactor = 50);

-- One row for each line of each order. Rows are kept once resolved, so that a late message finds its answer; a release
-- that overtook its hold leaves one that was never held.
CREATE TABLE hold (
    order_id  bigint NOT NULL,
    quantity  integer NOT NULL,
    restocked integer NOT NULL,
    counted   boolean NOT NULL, -- towards the buyer's allowance; only SKUs with such rules pay for the index
    sku       text COLLATE "C" NOT NULL,
    buyer     text COLLATE "C" NOT NULL,
    state     text NOT NULL, -- held, sold or released
    PRIMARY KEY (order_id, sku)
) WITH (fillfactor = 90);
CREATE INDEX hold_by_buyer ON hold (sku, buyer) WHERE counted;

-- The units that stay sold of the holds that `orderly archive` has removed.
CREATE TABLE archived_sale (
    sku   text COLLATE "C" PRIMARY KEY,
    units bigint NOT NULL
);

CREATE TABLE ledger (
    id         bigint GENERATED ALWAYS AS IDENTITY,
    sku        text COLLATE "C" NOT NULL REFERENCES sku,
    delta      bigint NOT NULL,
    total      bigint NOT NULL,
    reason     text NOT NULL,
    actor      text NOT NULL,
    key_digest bytea UNIQUE,
    at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (sku, id)
);

-- Which orders each seller has, kept from the order service's messages, so that no search scans the buyers' shards.
CREATE TABLE seller_order (
    seller   text COLLATE "C" NOT NULL,
    order_id bigint NOT NULL,
    version  bigint NOT NULL,
    status   text COLLATE "C" NOT NULL,
    PRIMARY KEY (seller, order_id)
);

-- What `orderly reconcile` reads.
CREATE VIEW reconcile_hold AS
SELECT order_id, sku, buyer, state, quantity, restocked,
       counted AND restocked < quantity AND (SELECT limit_per_buyer > 0 FROM sku WHERE sku = hold.sku) AS uses_allowance
FROM hold;
REVOKE INSERT, UPDATE, DELETE ON reconcile_hold FROM CURRENT_USER;

-- Each SKU's counts, beside what its ledger and its holds add up to.
CREATE VIEW reconcile_stock AS
SELECT sku, sum(available)::bigint AS available, sum(reserved)::bigint AS reserved, sum(sold)::bigint AS sold,
       sum(stocked)::bigint AS stocked, sum(held)::bigint AS held, sum(kept)::bigint AS kept
FROM (
    SELECT sku, available, reserved, sold, 0 AS stocked, 0 AS held, 0 AS kept FROM sku
    UNION ALL
    SELECT sku, 0, 0, 0, sum(delta), 0, 0 FROM ledger GROUP BY sku
    UNION ALL
    SELECT sku, 0, 0, 0, 0, sum(quantity) FILTER (WHERE state = 'held'),
           sum(quantity - restocked) FILTER (WHERE state = 'sold')
    FROM hold WHERE state <> 'released' GROUP BY sku
    UNION ALL
    SELECT sku, 0, 0, 0, 0, 0, units FROM archived_sale
) AS part
GROUP BY sku;
