SELECT reference, amount, currency FROM charge WHERE payment_id = :id ORDER BY rowid
