-- `orderly archive` of 1.0.0 would delete orders whose newer fields it has not written to its file. It raises the horizon
-- first, and is stopped here. Later ones compare the migrations.
CREATE FUNCTION refuse_older_archive() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING
        MESSAGE = 'this schema is of a newer release than this `orderly archive`. Use that release''s';
END $$;
CREATE TRIGGER guard_archive BEFORE UPDATE ON archive_horizon FOR EACH ROW
WHEN (current_setting('orderly.checks_migrations', true) IS DISTINCT FROM 'on')
EXECUTE FUNCTION refuse_older_archive();

ALTER TABLE attempt
    ADD method text NOT NULL DEFAULT '',         -- empty for the provider's first
    ADD options bytea,                           -- a PaymentOptions, until it is open
    ADD gains_time boolean NOT NULL DEFAULT false, -- what it waits for its turn is added to expires_at
    ADD refused_calls bigint NOT NULL DEFAULT 0, -- that many, from the first on, are known to have made nothing
    ADD called_at timestamptz;                   -- when the next one began
CREATE INDEX attempt_closing ON attempt (provider, due_at)
WHERE due_at IS NOT NULL AND is_urgent AND close_requested_at IS NOT NULL;

ALTER TABLE refund
    ADD instruction_number bigint NOT NULL DEFAULT 0,
    ADD is_overruled boolean NOT NULL DEFAULT false, -- staff gave it its status, and the provider has not agreed
    ADD is_outside boolean NOT NULL DEFAULT false,   -- it was made at the provider, and has the provider's id
    ADD first_due_at timestamptz;

-- Rows are changed under the lock of their attempt.
CREATE TABLE dispute (
    payment_id  text COLLATE "C" NOT NULL REFERENCES attempt ON DELETE CASCADE,
    id          text COLLATE "C" NOT NULL,
    reference   text COLLATE "C" NOT NULL,
    status      text NOT NULL CHECK (status IN ('warning', 'open', 'won', 'lost')),
    amount      bigint NOT NULL,
    reason      text NOT NULL,
    version     bigint NOT NULL,
    updated_at  timestamptz NOT NULL, -- by the provider's clock
    PRIMARY KEY (payment_id, id)
);

CREATE INDEX exception_by_order ON exception (order_id, id);

-- When the next call of each kind may go to each provider, from any replica.
CREATE TABLE pace (
    name    text COLLATE "C" PRIMARY KEY,
    next_at timestamptz NOT NULL
);

-- How many of the wanted calls may begin now, if they keep `gap` apart. It never waits for a lock.
CREATE FUNCTION take_turns(paced text, gap interval, wanted bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    first_at timestamptz;
    turns bigint;
BEGIN
    IF wanted = 0 OR NOT pg_try_advisory_xact_lock(hashtext('pace'), hashtext(paced)) THEN
        RETURN 0;
    END IF;
    -- A turn that was missed by a moment is made up for.
    first_at := greatest((SELECT next_at FROM pace WHERE name = paced),
                         statement_timestamp() - greatest(gap * 0.75, interval '30 ms'));
    turns := least(wanted, floor(extract(epoch FROM statement_timestamp() - first_at) / extract(epoch FROM gap)) + 1);
    IF turns > 0 THEN
        INSERT INTO pace VALUES (paced, first_at + turns * gap)
        ON CONFLICT (name) DO UPDATE SET next_at = excluded.next_at;
    END IF;
    RETURN greatest(turns, 0);
END $$;

CREATE OR REPLACE VIEW reconcile_money AS
SELECT order_id, provider, payment_id, reference, ''::text COLLATE "C" AS refund_id, 'succeeded'::text AS status,
       amount, currency, false AS is_automatic, (SELECT created_at FROM attempt WHERE id = payment_id) AS begun_at,
       created_at AS booked_at, false AS is_overruled, false AS is_outside,
       (SELECT sum(version)::bigint FROM dispute
        WHERE dispute.payment_id = charge.payment_id AND dispute.reference = charge.reference) AS dispute_reports
FROM charge
UNION ALL
SELECT order_id, provider, payment_id, reference, id, status, amount, currency, is_automatic, created_at, settled_at,
       is_overruled, is_outside, NULL::bigint
FROM refund;
