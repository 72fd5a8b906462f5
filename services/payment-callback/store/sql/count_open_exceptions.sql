SELECT wanted AS source, (SELECT count(*) FROM exception WHERE status = 'open' AND source = wanted)
FROM unnest(ARRAY['payments', 'reconciliation']) AS wanted
