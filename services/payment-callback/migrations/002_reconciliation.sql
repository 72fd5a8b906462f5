-- What `orderly reconcile` reads, and what it remembers between runs.

ALTER TABLE refund ADD settled_at timestamptz; -- when it stopped being pending

CREATE INDEX attempt_by_order ON attempt (order_id);
CREATE INDEX charge_by_order ON charge (order_id);
CREATE INDEX charge_by_reference ON charge (reference);
CREATE INDEX charge_by_time ON charge (created_at, payment_id);
CREATE INDEX refund_by_order ON refund (order_id);
CREATE INDEX refund_by_payment ON refund (payment_id);
CREATE INDEX refund_by_reference ON refund (reference);
CREATE INDEX refund_by_time ON refund (settled_at, payment_id);

-- The days whose whole bill has been compared.
CREATE TABLE bill_day (
    provider text COLLATE "C" NOT NULL,
    began_at timestamptz NOT NULL,
    PRIMARY KEY (provider, began_at)
);

-- Money that was on one day's bill and is booked on another day, where it must not be missed.
CREATE TABLE bill_sighting (
    provider   text COLLATE "C" NOT NULL,
    reference  text COLLATE "C" NOT NULL,
    refund_id  text COLLATE "C" NOT NULL, -- empty for a charge
    payment_id text COLLATE "C" NOT NULL, -- empty if the bill does not say
    PRIMARY KEY (provider, reference, refund_id, payment_id)
);

CREATE TABLE last_reconciliation (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    finished_at timestamptz NOT NULL,
    outcome     text NOT NULL CHECK (outcome IN ('clean', 'findings', 'incomplete')),
    findings    bigint NOT NULL
);

-- Orders and money from before this time may have been removed by `orderly archive`.
CREATE TABLE archive_horizon (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    archived_before timestamptz
);
INSERT INTO archive_horizon DEFAULT VALUES;

-- Charges and refunds. The provider moved the money between `begun_at` and `booked_at`.
-- Without the casts, Postgres sorts the whole union for each page instead of merging the indexes.
CREATE VIEW reconcile_money AS
SELECT order_id, provider, payment_id, reference, ''::text COLLATE "C" AS refund_id, 'succeeded'::text AS status,
       amount, currency, false AS is_automatic, (SELECT created_at FROM attempt WHERE id = payment_id) AS begun_at,
       created_at AS booked_at
FROM charge
UNION ALL
SELECT order_id, provider, payment_id, reference, id, status, amount, currency, is_automatic, created_at, settled_at
FROM refund;

CREATE VIEW reconcile_attempt AS
SELECT id, order_id, provider, status IN ('creating', 'open') AS is_live,
       is_leased OR due_at <= statement_timestamp() AS is_being_asked
FROM attempt;

CREATE VIEW reconcile_exception AS
SELECT id, kind, payment_id, refund_id, provider, reference, resolved_by FROM exception;

REVOKE INSERT, UPDATE, DELETE ON reconcile_attempt, reconcile_exception FROM CURRENT_USER;
