DELETE FROM file_part WHERE at < now() - interval '1 hour'
