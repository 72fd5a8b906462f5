-- Set while the holds from before a SKU's first rule about buyers are being marked as `counted`, newest first: those of
-- orders below this id are still to do.
ALTER TABLE sku ADD uncounted_below bigint;
CREATE INDEX sku_counting ON sku (id) WHERE uncounted_below IS NOT NULL;

ALTER TABLE sku ADD hidden boolean NOT NULL DEFAULT false, ADD sales bytea; -- the message SaleWindows

-- A sale's row lock guards its entries and its buyers' allowance. It is taken after those of SKUs.
CREATE TABLE sale (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name     text COLLATE "C" UNIQUE, -- NULL once it is deleted
    due_at   timestamptz,             -- when offers are next to be made or to lapse
    ends_at  timestamptz,             -- NULL if it has no end, or its entries are pruned
    is_counting boolean NOT NULL DEFAULT true, -- its holds are needed, until its entries are pruned
    document bytea NOT NULL           -- the message Sale
) WITH (fillfactor = 50);
CREATE INDEX sale_due ON sale (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX sale_ending ON sale (ends_at) WHERE ends_at IS NOT NULL;

-- `holder` is a digest of the buyer's id or, if sales count by person, of the person's.
CREATE TABLE entry (
    sale_id   bigint NOT NULL,
    revision  bigint NOT NULL,
    place     bigint NOT NULL,
    quantity  integer NOT NULL,
    lapses_at timestamptz, -- of an offer
    holder    bytea NOT NULL,
    status    text COLLATE "C" NOT NULL,
    sku       text COLLATE "C" NOT NULL,
    account   text COLLATE "C", -- the buyer, if the holder is a person
    document  bytea NOT NULL,   -- the message Entry
    PRIMARY KEY (sale_id, holder)
);
CREATE INDEX entry_by_revision ON entry (sale_id, revision);
CREATE INDEX entry_by_place ON entry (sale_id, place);
CREATE INDEX entry_waiting ON entry (sale_id, sku, quantity, place) WHERE status = 'waiting';
CREATE INDEX entry_offered ON entry (sale_id, lapses_at) WHERE status = 'offered';
CREATE INDEX entry_by_account ON entry (account) WHERE account IS NOT NULL;

-- Set while a hold counts in a sale: as units, or as an attempt that was let go.
ALTER TABLE hold ADD sale_id bigint, ADD holder bytea;
CREATE INDEX hold_by_holder ON hold (sale_id, holder) WHERE holder IS NOT NULL;

CREATE OR REPLACE VIEW reconcile_hold AS
SELECT order_id, sku, buyer, state, quantity, restocked,
       restocked < quantity AND (counted AND (SELECT limit_per_buyer > 0 FROM sku WHERE sku = hold.sku)
           OR holder IS NOT NULL AND state = 'sold' AND EXISTS (
               SELECT FROM sale WHERE id = hold.sale_id AND is_counting)) AS uses_allowance
FROM hold;

-- The units in the building are available + reserved + sold - gone - shortfall, once all that are sold are tracked.
ALTER TABLE sku ADD gone bigint NOT NULL DEFAULT 0, ADD tracked bigint NOT NULL DEFAULT 0, ADD counted_at timestamptz,
                ADD shortfall bigint NOT NULL DEFAULT 0 CHECK (shortfall >= 0);
UPDATE sku SET gone = units, tracked = units FROM archived_sale WHERE archived_sale.sku = sku.sku;
ALTER TABLE hold ADD shipped integer, ADD returned integer; -- NULL until the order has told them
ALTER TABLE ledger ADD is_of_count boolean NOT NULL DEFAULT false, ADD request bytea; -- a count's, to know its repeat

-- The last days' parcels and restocked returns, for a count that is entered late.
CREATE TABLE movement (
    sku   text COLLATE "C" NOT NULL,
    at    timestamptz NOT NULL,
    units bigint NOT NULL
);
CREATE INDEX movement_by_time ON movement (at);

-- Offers are reserved, like unpaid orders. A shortfall is promised, though the ledger lacks it.
CREATE OR REPLACE VIEW reconcile_stock AS
SELECT sku, sum(available)::bigint AS available, sum(reserved)::bigint AS reserved, sum(sold)::bigint AS sold,
       sum(stocked)::bigint AS stocked, sum(held)::bigint AS held, sum(kept)::bigint AS kept,
       sum(overdue)::bigint AS overdue
FROM (
    SELECT sku, available, reserved, sold, shortfall AS stocked, 0 AS held, 0 AS kept, 0 AS overdue FROM sku
    UNION ALL
    SELECT sku, 0, 0, 0, sum(delta), 0, 0, 0 FROM ledger GROUP BY sku
    UNION ALL
    SELECT sku, 0, 0, 0, 0, sum(quantity) FILTER (WHERE state = 'held'),
           sum(quantity - restocked) FILTER (WHERE state = 'sold'), 0
    FROM hold WHERE state <> 'released' GROUP BY sku
    UNION ALL
    SELECT sku, 0, 0, 0, 0, sum(quantity), 0, count(*) FILTER (WHERE lapses_at < now() - interval '1 hour')
    FROM entry WHERE status = 'offered' GROUP BY sku
    UNION ALL
    SELECT sku, 0, 0, 0, 0, 0, units, 0 FROM archived_sale
) AS part
GROUP BY sku;


-- Statements go by keys and need few statistics, while sampling in full takes a tenth of Postgres's time in a rush.
DO $$
DECLARE alteration text;
BEGIN
    FOR alteration IN SELECT format('ALTER TABLE %s ALTER %I SET STATISTICS 3', attrelid::regclass, attname)
                      FROM pg_attribute WHERE attrelid = ANY ('{hold}'::regclass[]) AND attnum > 0 LOOP
        EXECUTE alteration;
    END LOOP;
END $$;
