-- $1 a SKU that has just been given a rule about buyers. Reads every hold, which is why it runs only then.
UPDATE hold SET counted = true WHERE sku || '' = $1::text AND state <> 'released' AND NOT counted
