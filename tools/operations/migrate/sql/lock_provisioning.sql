-- Held until the connection closes, because CREATE DATABASE cannot run in a transaction.
SELECT pg_advisory_lock(hashtextextended('orderly provision', 0));
