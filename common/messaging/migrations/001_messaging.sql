-- The tables behind the batch worker. Every schema that exchanges messages has its own.
-- An envelope's id starts with a time, so each primary key also orders its table by age.

-- Envelopes that were handled.
CREATE TABLE inbox (
    envelope_id bytea PRIMARY KEY
);

-- Envelopes that have no receipt yet.
CREATE TABLE outbox (
    envelope_id bytea PRIMARY KEY,
    queue       text COLLATE "C" NOT NULL,
    body        bytea COMPRESSION lz4 NOT NULL, -- the items are much alike, and lz4 costs less than writing them
    items       integer NOT NULL DEFAULT 1,
    resends     integer NOT NULL DEFAULT 0,
    sent_at     timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = off,
        toast.autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_threshold = 1000,
        toast.vacuum_truncate = off);

-- Items that could not be handled. The body is an Envelope that holds the one item, or a message that was no envelope.
CREATE TABLE dead_letter (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue      text NOT NULL,
    reason     text NOT NULL,
    body       bytea,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Tells `orderly reconcile` what is still on its way.
CREATE VIEW reconcile_outbox AS SELECT envelope_id, queue FROM outbox;
REVOKE INSERT, UPDATE, DELETE ON reconcile_outbox FROM CURRENT_USER;
