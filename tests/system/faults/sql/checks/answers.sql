-- No client got an answer that the API does not allow, or waited in vain.
SELECT buyer, what FROM surprise LIMIT 10;
