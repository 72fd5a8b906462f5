SELECT * FROM spool ORDER BY key, number
