SELECT coalesce(max(id), 0) AS newest FROM lost_commit WHERE recovered_at IS NULL
