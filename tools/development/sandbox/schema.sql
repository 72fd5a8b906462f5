-- With a write-ahead log, a commit survives kill -9 without waiting for the disk.
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;

-- Times are Unix milliseconds. A payment that was closed before it was created has only an id and a status.
CREATE TABLE IF NOT EXISTS payment (
    id          TEXT PRIMARY KEY,
    status      TEXT NOT NULL,
    token       TEXT UNIQUE,
    order_id    TEXT,
    amount      INTEGER,
    currency    TEXT,
    description TEXT,
    return_url  TEXT
);

CREATE TABLE IF NOT EXISTS charge (
    reference  TEXT PRIMARY KEY,
    payment_id TEXT NOT NULL,
    amount     INTEGER NOT NULL,
    currency   TEXT NOT NULL,
    charged_at INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS charge_by_payment ON charge (payment_id);

CREATE TABLE IF NOT EXISTS refund (
    id         TEXT PRIMARY KEY,
    payment_id TEXT NOT NULL,
    reference  TEXT NOT NULL,
    amount     INTEGER NOT NULL,
    currency   TEXT NOT NULL,
    status     TEXT NOT NULL,
    reason     TEXT,
    paid_at    INTEGER,
    bounced_at INTEGER
);
CREATE INDEX IF NOT EXISTS refund_by_charge ON refund (reference);

CREATE TABLE IF NOT EXISTS dispute (
    id          TEXT PRIMARY KEY,
    reference   TEXT NOT NULL,
    amount      INTEGER NOT NULL,
    taken_at    INTEGER, -- by the bank, which a warning never does
    returned_at INTEGER
);

-- Callbacks that have no 2xx yet. due_at is NULL while one is being sent, which none is at start-up.
CREATE TABLE IF NOT EXISTS delivery (
    id         INTEGER PRIMARY KEY,
    webhook_id TEXT NOT NULL,
    body       TEXT NOT NULL,
    due_at     INTEGER,
    failures   INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS delivery_by_time ON delivery (due_at);
UPDATE delivery SET due_at = 0 WHERE due_at IS NULL;
