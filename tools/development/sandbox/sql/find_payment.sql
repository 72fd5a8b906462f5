SELECT * FROM payment WHERE token = :token
