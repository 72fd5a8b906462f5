-- Timers that share a queue and a due time share a row, as do all the orders of one batch.
CREATE TABLE timer (
    due_at timestamptz NOT NULL,
    id     bigint GENERATED ALWAYS AS IDENTITY,
    queue  text NOT NULL,
    items  bytea COMPRESSION lz4 NOT NULL, -- an Envelope with the TimerDue items to send
    PRIMARY KEY (due_at, id)
);
