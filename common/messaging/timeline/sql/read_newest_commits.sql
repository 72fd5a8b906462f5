-- Several, since lanes commit side by side.
SELECT known FROM (SELECT * FROM commit_log ORDER BY id DESC LIMIT 64) AS newest ORDER BY id
