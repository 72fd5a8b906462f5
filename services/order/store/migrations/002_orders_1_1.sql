INSERT INTO progress (job) VALUES ('prune rejected');

-- A bit for each order database that shards have come from or gone to. The event feed follows these links, and so
-- knows of a database that has no shards left and is down.
ALTER TABLE ownership ADD linked_databases integer NOT NULL DEFAULT 0, ADD retired_databases integer NOT NULL DEFAULT 0;
UPDATE ownership SET linked_databases = 1 | (SELECT coalesce(bit_or(1 << home), 0) FROM unnest(moved_to) AS home);

-- The mover of 1.0.0 would leave behind the tables that it does not know. Later ones compare the migrations.
CREATE TRIGGER guard_mover BEFORE INSERT OR UPDATE ON shard_move FOR EACH ROW
WHEN (current_setting('session_replication_role') = 'replica' -- as that mover sets it
      AND current_setting('orderly.is_mover', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION refuse('this schema is of a newer release than this `orderly shard`. Use that release''s');
ALTER TABLE shard_move ENABLE ALWAYS TRIGGER guard_mover;

-- A mover deletes copies, among them history whose order has not arrived.
CREATE OR REPLACE TRIGGER guard_history BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON history FOR EACH STATEMENT
WHEN (pg_trigger_depth() = 0 AND current_setting('orderly.is_mover', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION refuse('the history is written only by changing an order');

-- The same transitions as services/order/rules/transitions.c.
CREATE OR REPLACE FUNCTION is_transition(earlier text, old text, new text) RETURNS boolean IMMUTABLE
RETURN CASE old
    WHEN 'reserving'       THEN new IN ('pending_payment', 'paid', 'rejected')
    WHEN 'pending_payment' THEN new IN ('paying', 'paid', 'cancelled')
    WHEN 'paying'          THEN new IN ('pending_payment', 'paid', 'cancelled')
    WHEN 'paid'            THEN new IN ('shipping', 'completed', 'refunding')
    WHEN 'shipping'        THEN new IN ('shipped', 'completed', 'refunding')
    WHEN 'shipped'         THEN new IN ('completed', 'refunding')
    WHEN 'completed'       THEN new = 'refunding'
    WHEN 'refunding'       THEN new IN ('refunded', earlier)
    WHEN 'refunded'        THEN new = 'refunding'
    ELSE false
END;

ALTER TABLE event ADD is_of_stock boolean NOT NULL DEFAULT false;

-- The rest is derived from orders, a moment after they change, so that placing one writes none of it.

-- Some order that was created in that millisecond may have this SKU, status, tracking number or external reference. A
-- rush makes hundreds of orders in each, so it adds few rows.
CREATE TABLE search_term (
    term        bigint NOT NULL, -- a hash
    millisecond bigint NOT NULL, -- the high bits of an order's id
    PRIMARY KEY (term, millisecond)
);
CREATE INDEX search_term_by_time ON search_term (millisecond);

-- The events without an order that are in the feed.
CREATE TABLE stock_event (id text COLLATE "C" PRIMARY KEY, at timestamptz NOT NULL);
CREATE INDEX stock_event_by_age ON stock_event (at);

-- What each paid order has added to `sales`, here or in the database that it came from.
CREATE TABLE reported_order (
    order_id bigint PRIMARY KEY,
    paid_at  timestamptz NOT NULL,
    figures  bytea NOT NULL -- the message SalesRows
);

-- Sums that stay when their orders move or are archived. Every time zone's days begin at a quarter of an hour.
CREATE TABLE sales (
    span           text COLLATE "C" NOT NULL CHECK (span IN ('quarter', 'sku quarter', 'sku day')),
    at             timestamptz NOT NULL,
    sku            text COLLATE "C" NOT NULL, -- empty for what belongs to none
    currency       text COLLATE "C" NOT NULL,
    first_order_id bigint NOT NULL,
    orders numeric NOT NULL, units numeric NOT NULL, gross numeric NOT NULL, discount numeric NOT NULL,
    tax numeric NOT NULL, included_tax numeric NOT NULL, shipping numeric NOT NULL, refunded numeric NOT NULL,
    PRIMARY KEY (span, at, sku, currency)
) WITH (fillfactor = 70);

-- Orders below the position of 'index orders' are still to be read: those of an earlier release, or of a shard that came.
INSERT INTO progress (job, position)
VALUES ('index events', (SELECT position FROM progress WHERE job = 'number events')),
       ('index orders', coalesce((SELECT max(id) + 1 FROM orders), 0)),
       ('upgraded at', (SELECT CASE WHEN applied_at < now() THEN extract(epoch FROM now()) ELSE 0 END
                        FROM migration WHERE name = '001_orders'));

CREATE FUNCTION index_orders_again() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE progress SET position = 9223372036854775807 WHERE job = 'index orders';
    RETURN NULL;
END $$;
CREATE TRIGGER index_new_shards AFTER UPDATE ON ownership FOR EACH ROW WHEN (new.shards & ~old.shards <> 0)
EXECUTE FUNCTION index_orders_again();
ALTER TABLE ownership ENABLE ALWAYS TRIGGER index_new_shards;

CREATE FUNCTION remove_derived_rows() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM reported_order WHERE order_id = ANY (ARRAY(SELECT id FROM removed));
    DELETE FROM search_term WHERE millisecond = ANY (ARRAY(
        SELECT millisecond FROM (SELECT DISTINCT id >> 22 AS millisecond FROM removed) AS touched
        WHERE (SELECT true FROM orders WHERE id BETWEEN millisecond << 22 AND (millisecond << 22) + 4194303 LIMIT 1) IS NULL
    ));
    RETURN NULL;
END $$;
CREATE TRIGGER remove_derived_rows AFTER DELETE ON orders REFERENCING OLD TABLE AS removed
FOR EACH STATEMENT EXECUTE FUNCTION remove_derived_rows();

-- Statements go by keys and need few statistics, while sampling in full takes a tenth of Postgres's time in a rush.
DO $$
DECLARE alteration text;
BEGIN
    FOR alteration IN SELECT format('ALTER TABLE %s ALTER %I SET STATISTICS 3', attrelid::regclass, attname)
                      FROM pg_attribute WHERE attrelid = ANY ('{orders, history}'::regclass[]) AND attnum > 0 LOOP
        EXECUTE alteration;
    END LOOP;
END $$;
