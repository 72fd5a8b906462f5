-- An order is inserted as `reserving` and updated a moment later, as are all its neighbours. No index mentions the
-- status, and more than half of each page is left free, so that this update touches no index.
CREATE TABLE orders (
    id              bigint PRIMARY KEY,
    version         bigint NOT NULL,
    total           bigint NOT NULL DEFAULT 0,
    refunded_total  bigint NOT NULL DEFAULT 0 CHECK (refunded_total BETWEEN 0 AND total),
    -- The latest change of status. The trigger record_history copies it to the history.
    changed_version bigint,
    changed_at      timestamptz,
    previous_status text COLLATE "C",
    source          text COLLATE "C",
    reason          text COLLATE "C",
    actor           text COLLATE "C",
    status          text COLLATE "C" NOT NULL,
    currency        text COLLATE "C",
    buyer           text COLLATE "C" NOT NULL,
    key_digest      bytea, -- of the idempotency key; NULL once rejected, which frees the key
    document        bytea NOT NULL, -- the message Order. Where they differ, the columns are right
    UNIQUE (buyer, key_digest)
) WITH (fillfactor = 42);

CREATE SEQUENCE order_number CACHE 256;

-- Every order starts as `reserving` at its creation time, so that has no row.
CREATE TABLE history (
    order_id    bigint NOT NULL,
    version     bigint NOT NULL,
    at          timestamptz NOT NULL,
    from_status text NOT NULL,
    to_status   text NOT NULL,
    source      text NOT NULL,
    reason      text NOT NULL,
    actor       text,
    PRIMARY KEY (order_id, version)
);

-- The same transitions as services/order/rules/transitions.c.
CREATE FUNCTION is_transition(earlier text, old text, new text) RETURNS boolean IMMUTABLE
RETURN CASE old
    WHEN 'reserving'       THEN new IN ('pending_payment', 'paid', 'rejected')
    WHEN 'pending_payment' THEN new IN ('paying', 'paid', 'cancelled')
    WHEN 'paying'          THEN new IN ('pending_payment', 'paid', 'cancelled')
    WHEN 'paid'            THEN new IN ('shipping', 'refunding')
    WHEN 'shipping'        THEN new IN ('shipped', 'refunding')
    WHEN 'shipped'         THEN new IN ('completed', 'refunding')
    WHEN 'completed'       THEN new = 'refunding'
    WHEN 'refunding'       THEN new IN ('refunded', earlier)
    ELSE false
END;

CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = TG_ARGV[0];
END $$;

-- The conditions are in WHEN clauses, so that a good row costs no function call.
CREATE TRIGGER guard_creation AFTER INSERT ON orders FOR EACH ROW
WHEN (new.status <> 'reserving' OR new.changed_version IS NOT NULL)
EXECUTE FUNCTION refuse('an order must begin as reserving');

CREATE TRIGGER guard_illegal_change AFTER UPDATE ON orders FOR EACH ROW
WHEN (new.status <> old.status AND is_transition(old.previous_status, old.status, new.status) IS NOT TRUE)
EXECUTE FUNCTION refuse('illegal transition: the status cannot change that way');

CREATE TRIGGER guard_unrecorded_change AFTER UPDATE ON orders FOR EACH ROW
WHEN ((new.id = old.id AND new.version > old.version AND CASE
    WHEN new.status <> old.status THEN new.changed_version = new.version AND new.previous_status = old.status
    ELSE (new.changed_version, new.previous_status) IS NOT DISTINCT FROM (old.changed_version, old.previous_status)
END) IS NOT TRUE)
EXECUTE FUNCTION refuse('unrecorded change: raise version and, for a new status, set changed_version to it, with '
                        'previous_status, changed_at, source and reason');

CREATE FUNCTION record_history() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO history (order_id, version, at, from_status, to_status, source, reason, actor)
    SELECT id, version, changed_at, previous_status, status, source, reason, actor
    FROM changed WHERE changed_version = version;
    RETURN NULL;
END $$;

CREATE TRIGGER record_history AFTER UPDATE ON orders REFERENCING NEW TABLE AS changed
FOR EACH STATEMENT EXECUTE FUNCTION record_history();

CREATE FUNCTION remove_history() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM history WHERE order_id = ANY (ARRAY(SELECT id FROM removed));
    RETURN NULL;
END $$;

CREATE TRIGGER remove_history AFTER DELETE ON orders REFERENCING OLD TABLE AS removed
FOR EACH STATEMENT EXECUTE FUNCTION remove_history();

CREATE TRIGGER guard_history BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON history FOR EACH STATEMENT
WHEN (pg_trigger_depth() = 0)
EXECUTE FUNCTION refuse('the history is written only by changing an order');

-- Lists leave out orders that were never accepted, unless that status is asked for.
CREATE FUNCTION is_listed(status text, wanted text) RETURNS boolean IMMUTABLE
RETURN CASE wanted WHEN '' THEN status NOT IN ('reserving', 'rejected') ELSE status = wanted END;

-- Which order database this is, and its shards, one bit each. Every transaction that reads or changes orders reads this
-- first, so taking a shard away under LOCK TABLE waits for those transactions and fences all later ones.
CREATE TABLE ownership (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    number   integer NOT NULL CHECK (number BETWEEN 0 AND 15),
    shards   bigint NOT NULL,           -- served here
    frozen   bigint NOT NULL DEFAULT 0, -- were served here, and are being handed over
    version  bigint NOT NULL DEFAULT 1, -- every change raises it
    moved_to smallint[] NOT NULL DEFAULT array_fill(NULL::smallint, ARRAY[64]), -- at shard + 1: where it last went
    CHECK (shards & frozen = 0)
);
INSERT INTO ownership (number, shards)
SELECT number, CASE number WHEN 0 THEN -1 ELSE 0 END
FROM coalesce(nullif(current_setting('orderly.database_number', true), '')::integer, 0) AS number;

-- Rows of a shard that is not served, such as a copy on its way in, count for nothing.
CREATE FUNCTION is_in_shards(order_id bigint, shards bigint) RETURNS boolean IMMUTABLE
RETURN (shards >> (order_id >> 16 & 63)::integer) & 1 = 1;

-- The unfinished move of `orderly shard`, on both of its databases. See docs/sharding.md.
CREATE TABLE shard_move (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name        text NOT NULL, -- also of its publication, slot and subscription
    shards      bigint NOT NULL,
    source      integer NOT NULL CHECK (source BETWEEN 0 AND 15),
    target      integer NOT NULL CHECK (target BETWEEN 0 AND 15 AND target <> source),
    step        text NOT NULL DEFAULT 'plan',   -- the last one that is done
    is_in_doubt boolean NOT NULL DEFAULT false, -- only the target knows whether it has switched
    is_aborting boolean NOT NULL DEFAULT false,
    copy_slots  text,  -- a LIKE pattern for the slots that Postgres adds while it copies tables
    swept_to    bigint -- the source's progress in 'sweep overdue' at the freeze
);

-- A marker travels with the shards' changes. Once the target has it, it has all that was committed before it.
CREATE TABLE shard_move_marker (
    token uuid PRIMARY KEY DEFAULT gen_random_uuid()
);

-- What became of the requests of an envelope, from one position on: the message RequestOutcomes.
CREATE TABLE request (
    envelope_id    bytea NOT NULL,
    first_position integer NOT NULL,
    outcomes       bytea NOT NULL,
    PRIMARY KEY (envelope_id, first_position)
);
ALTER TABLE request ALTER outcomes SET STORAGE MAIN;

-- SettleStock messages of the last few minutes that the same buyer's next hold must not overtake.
CREATE TABLE recent_settlement (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    buyer   text COLLATE "C" NOT NULL,
    message bytea NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX recent_settlement_by_buyer ON recent_settlement (buyer, id);

-- Finds orders by the provider's id of a charge.
CREATE TABLE payment_reference (
    reference text COLLATE "C" NOT NULL,
    order_id  bigint NOT NULL,
    PRIMARY KEY (reference, order_id)
);

-- The orders whose buyer waits for a decision on a refund.
CREATE TABLE refund_request (
    order_id bigint PRIMARY KEY
);

-- Batches of public events. Ids do not commit in order, so readers go by `number`, which is given after the commit,
-- without gaps.
CREATE TABLE event (
    id          bigint GENERATED ALWAYS AS IDENTITY,
    number      bigint UNIQUE,
    event_count integer NOT NULL,
    at          timestamptz NOT NULL DEFAULT now(),
    body        bytea COMPRESSION lz4 NOT NULL -- the message orderly.events.v1.EventBatch
);
CREATE INDEX event_unnumbered ON event (id) WHERE number IS NULL;

-- How far each background job has come.
CREATE TABLE progress (
    job      text PRIMARY KEY,
    position bigint NOT NULL DEFAULT 0
);
INSERT INTO progress (job) VALUES ('number events'), ('publish events'), ('sweep overdue');

-- What `orderly reconcile` reads. An order that was copied here counts only once its shard is owned.
CREATE VIEW reconcile_order AS
SELECT id, version, status, changed_at, total, refunded_total, currency, document FROM orders
WHERE is_in_shards(id, (SELECT shards FROM ownership));
CREATE VIEW reconcile_size AS SELECT id, octet_length(document) AS bytes FROM orders; -- to cut pages by
CREATE VIEW reconcile_ownership AS SELECT shards, number, frozen, version FROM ownership;
REVOKE INSERT, UPDATE, DELETE ON reconcile_order, reconcile_size, reconcile_ownership FROM CURRENT_USER;
