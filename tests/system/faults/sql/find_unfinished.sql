-- A row if work is plainly under way, so that the checks can wait.
SELECT 1 FROM told.outbox
UNION ALL SELECT 1 FROM payment.refund WHERE status = 'pending'
UNION ALL SELECT 1 FROM told.orders WHERE status IN ('reserving', 'refunding', 'shipped')
UNION ALL SELECT 1 FROM inventory.entry WHERE status = 'offered'
UNION ALL SELECT 1 FROM told.expiring
LIMIT 1;
