UPDATE payment SET status = :status WHERE id = :id
