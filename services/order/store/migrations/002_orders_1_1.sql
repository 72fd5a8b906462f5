INSERT INTO progress (job) VALUES ('prune rejected');

-- A bit for each order database that shards have come from or gone to. The event feed follows these links, and so
-- knows of a database that has no shards left and is down.
ALTER TABLE ownership ADD linked_databases integer NOT NULL DEFAULT 0;
UPDATE ownership SET linked_databases = 1 | (SELECT coalesce(bit_or(1 << home), 0) FROM unnest(moved_to) AS home);

-- The mover of 1.0.0 would leave behind the tables that it does not know. Later ones compare the migrations.
CREATE TRIGGER guard_mover BEFORE INSERT OR UPDATE ON shard_move FOR EACH ROW
WHEN (current_setting('session_replication_role') = 'replica' -- as that mover sets it
      AND current_setting('orderly.checks_migrations', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION refuse('this schema is of a newer release than this `orderly shard`. Use that release''s');
ALTER TABLE shard_move ENABLE ALWAYS TRIGGER guard_mover;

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
