INSERT INTO dispute (id, reference, amount, taken_at, returned_at)
VALUES (:id, :reference, :amount, iif(:status = 'warning', NULL, :now), iif(:status = 'won', :now, NULL))
ON CONFLICT (id) DO UPDATE SET returned_at = excluded.returned_at
