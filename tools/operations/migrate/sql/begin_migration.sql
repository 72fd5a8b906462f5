-- Whoever waited for the lock must see what its holder committed.
BEGIN ISOLATION LEVEL READ COMMITTED;
