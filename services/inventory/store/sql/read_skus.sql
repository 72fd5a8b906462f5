SELECT * FROM sku WHERE sku = ANY ($1::text[])
