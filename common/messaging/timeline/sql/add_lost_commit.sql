INSERT INTO lost_commit (id) VALUES ($1::bigint) ON CONFLICT DO NOTHING
