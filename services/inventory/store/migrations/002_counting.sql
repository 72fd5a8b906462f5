-- Set while the holds from before a SKU's first rule about buyers are being marked as `counted`, newest first: those of
-- orders below this id are still to do.
ALTER TABLE sku ADD uncounted_below bigint;
CREATE INDEX sku_counting ON sku (id) WHERE uncounted_below IS NOT NULL;
