UPDATE sku SET sales = $2::bytea WHERE sku = $1::text
