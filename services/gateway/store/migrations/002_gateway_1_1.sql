ALTER TABLE staff_token ADD expires_at timestamptz;

-- Its row lock guards which of its deliveries are due.
CREATE TABLE webhook (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url               text NOT NULL,
    types             text NOT NULL, -- separated by commas
    is_batched        boolean NOT NULL,
    is_paused         boolean NOT NULL,
    secret            text NOT NULL,
    old_secret        text,
    rotated_at        timestamptz,
    created_at        timestamptz NOT NULL DEFAULT now(),
    feed_cursor       text NOT NULL,
    databases         bigint NOT NULL, -- a bit for each order database that is known
    reader            bigint,          -- the replica that follows the feed for it, until `read_until`
    read_until        timestamptz,
    failures          bigint NOT NULL DEFAULT 0,
    tried_at          timestamptz,
    last_delivered_at timestamptz
) WITH (fillfactor = 30);

-- Events are copied here as they appear, so the feed may prune them. Of the pending deliveries with one `line`, only the
-- first has a due_at. common/jobs/runner.h explains the last four columns.
CREATE TABLE delivery (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    webhook_id  bigint NOT NULL, -- the rows of a deleted one are pruned later
    line        bigint NOT NULL, -- an order, or in batches a share of the orders
    status      text COLLATE "C" NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed')),
    is_batch    boolean NOT NULL,
    event_id    text NOT NULL,
    event_type  text NOT NULL,
    events      integer NOT NULL,
    body        bytea COMPRESSION lz4 NOT NULL, -- the message orderly.events.v1.EventBatch
    last_result text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    changed_at  timestamptz NOT NULL DEFAULT now(), -- when it took its status
    due_at      timestamptz,
    calls       bigint NOT NULL DEFAULT 0,
    is_leased   boolean NOT NULL DEFAULT false,
    failures    bigint NOT NULL DEFAULT 0
) WITH (toast_tuple_target = 512);
CREATE INDEX delivery_due ON delivery (webhook_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX delivery_in_line ON delivery (webhook_id, line, id) WHERE status = 'pending';
CREATE INDEX delivery_by_status ON delivery (webhook_id, status, id);
CREATE INDEX delivery_by_age ON delivery (status, changed_at);

-- Makes the first pending delivery of each of those lines due, unless it is already.
CREATE FUNCTION advance_lines(webhook_ids bigint[], lines bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE delivery SET due_at = now() WHERE due_at IS NULL AND id = ANY (ARRAY(
        SELECT (SELECT id FROM delivery WHERE webhook_id = given.webhook AND line = given.line AND status = 'pending'
                ORDER BY id LIMIT 1)
        FROM (SELECT DISTINCT * FROM unnest(webhook_ids, lines)) AS given (webhook, line)
    ));
END $$;

-- A spreadsheet on its way from the console.
CREATE TABLE file_part (
    owner text NOT NULL,
    file  text NOT NULL,
    part  bigint NOT NULL,
    data  bytea NOT NULL,
    at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (owner, file, part)
);
