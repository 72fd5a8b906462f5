-- While one replica of everything is up, no accepted request is lost, which would show as its expiry.
SELECT buyer, 'had a request expire' FROM expiry LIMIT 10;
