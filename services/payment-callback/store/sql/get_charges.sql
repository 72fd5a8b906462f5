-- A statement of its own, after lock_attempts, so that it sees what the lock's last holder added.
SELECT payment_id, reference, amount, currency FROM charge WHERE payment_id = ANY ($1::text[])
