SELECT count(*) FROM exception WHERE status = 'open'
