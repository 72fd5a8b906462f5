-- SQLite, in a temporary file. A row with the number 0 only says that money is booked under its key.
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -8000; -- KiB; it also bounds the memory for sorting
BEGIN;
CREATE TABLE spool (
    key TEXT NOT NULL, number INTEGER, movement INTEGER, amount INTEGER, at INTEGER,
    payment_id TEXT, refund_id TEXT, reference TEXT, source TEXT, currency TEXT
);
