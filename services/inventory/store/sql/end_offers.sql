-- The offers of the sale $1 lapse by $2, and those for other SKUs than $3 (separated by commas) at once.
UPDATE entry SET lapses_at = CASE WHEN sku = ANY (string_to_array($3::text, ',')) THEN $2::timestamptz ELSE now() END
WHERE sale_id = $1::bigint AND status = 'offered' AND (lapses_at > $2::timestamptz OR sku <> ALL (string_to_array($3::text, ',')))
