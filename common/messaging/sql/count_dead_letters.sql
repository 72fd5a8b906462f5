SELECT count(*) FROM (SELECT FROM dead_letter LIMIT 10000) AS letters
