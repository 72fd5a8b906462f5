SELECT sku, uncounted_below FROM sku WHERE uncounted_below IS NOT NULL ORDER BY id LIMIT 1 FOR NO KEY UPDATE
