SELECT id, status, reason FROM refund WHERE id = :id
