-- If another replica adds the same id first, the duplicate key has the batch decided again.
-- `gap` is the milliseconds that the provider wants between the refunds of one payment.
INSERT INTO refund (id, order_id, payment_id, provider, reference, amount, currency, is_automatic, trace, asked_by,
                    status, needs_attention, instruction_number, is_overruled, is_outside, due_at, first_due_at,
                    created_at, settled_at)
SELECT id, order_id, payment_id, provider, reference, amount, currency, is_automatic, trace, asked_by,
       status, needs_attention, instruction_number, is_overruled, is_outside, spaced_at, spaced_at,
       coalesce((SELECT created_at FROM attempt WHERE is_outside AND attempt.id = payment_id), now()),
       CASE WHEN status <> 'pending' THEN now() END
FROM (
    SELECT *, CASE WHEN due_at IS NOT NULL THEN
        greatest(due_at, (SELECT max(first_due_at) FROM refund WHERE gap > 0 AND payment_id = new.payment_id)
                             + gap * interval '1 ms')
            + (count(due_at) OVER (PARTITION BY payment_id ORDER BY id) - 1) * gap * interval '1 ms' END AS spaced_at
    FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::bigint[], $7::text[], $8::boolean[],
                $9::bytea[], $10::bigint[], $11::text[], $12::boolean[], $13::bigint[], $14::boolean[], $15::boolean[],
                $16::timestamptz[], $17::bigint[])
        AS new (id, order_id, payment_id, provider, reference, amount, currency, is_automatic, trace, asked_by, status,
                needs_attention, instruction_number, is_overruled, is_outside, due_at, gap)
) AS spaced
ORDER BY id
