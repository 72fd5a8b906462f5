-- `attempt` and `refund` are also the list of calls to make at providers:
--   due_at     when the next call is due, or NULL if there is none. During a call, when its lease ends
--   calls      calls begun; it also tells a lease from the one before
--   is_leased  the latest call decides what comes next, because nothing else has since it began
--   failures   calls in a row that had no usable answer
--   checks     queries answered since the status changed
-- In both, `asked_by` is the order database that gets the reports. If the order has moved, it passes them on.

-- A close that overtakes its attempt leaves a closed row without an amount.
CREATE TABLE attempt (
    id                 text COLLATE "C" PRIMARY KEY,
    order_id           bigint NOT NULL,
    asked_by           bigint NOT NULL DEFAULT 0 CHECK (asked_by BETWEEN 0 AND 15),
    provider           text COLLATE "C" NOT NULL,
    status             text NOT NULL CHECK (status IN ('creating', 'open', 'paid', 'failed', 'closed')),
    amount             bigint CHECK (amount > 0),
    currency           text,
    description        text NOT NULL,
    return_url         text,
    pay_url            text,
    remote_id          text, -- the provider's own id, if it cannot be asked by ours
    trace              bytea,
    created_at         timestamptz NOT NULL DEFAULT now(),
    expires_at         timestamptz,
    close_requested_at timestamptz,
    due_at             timestamptz,
    calls              bigint NOT NULL DEFAULT 0,
    is_leased          boolean NOT NULL DEFAULT false,
    failures           bigint NOT NULL DEFAULT 0,
    checks             bigint NOT NULL DEFAULT 0,
    -- Somebody waits for the next call, a create or a close.
    is_urgent          boolean NOT NULL GENERATED ALWAYS AS
                       (status = 'creating' OR (status = 'open' AND close_requested_at IS NOT NULL)) STORED
);
CREATE INDEX attempt_due ON attempt (provider, is_urgent, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX attempt_by_order ON attempt (order_id);

-- Money taken. Rows are added under the lock of their attempt, and never change.
CREATE TABLE charge (
    payment_id text COLLATE "C" NOT NULL REFERENCES attempt,
    reference  text COLLATE "C" NOT NULL,
    order_id   bigint NOT NULL,
    provider   text COLLATE "C" NOT NULL,
    amount     bigint NOT NULL CHECK (amount > 0),
    currency   text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (payment_id, reference)
);
CREATE INDEX charge_by_order ON charge (order_id);
CREATE INDEX charge_by_reference ON charge (reference);
CREATE INDEX charge_by_time ON charge (created_at, payment_id);

CREATE TABLE refund (
    id               text COLLATE "C" PRIMARY KEY,
    order_id         bigint NOT NULL,
    asked_by         bigint NOT NULL DEFAULT 0 CHECK (asked_by BETWEEN 0 AND 15),
    payment_id       text COLLATE "C" NOT NULL,
    provider         text COLLATE "C" NOT NULL,
    reference        text COLLATE "C" NOT NULL,
    status           text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'succeeded', 'failed', 'bounced')),
    amount           bigint NOT NULL CHECK (amount > 0),
    currency         text NOT NULL,
    is_automatic     boolean NOT NULL,
    needs_attention  boolean NOT NULL DEFAULT false,
    may_have_arrived boolean NOT NULL DEFAULT false, -- at the provider, so it is queried rather than sent
    trace            bytea,
    created_at       timestamptz NOT NULL DEFAULT now(),
    settled_at       timestamptz, -- when it stopped being pending
    due_at           timestamptz DEFAULT now(),
    calls            bigint NOT NULL DEFAULT 0,
    is_leased        boolean NOT NULL DEFAULT false,
    failures         bigint NOT NULL DEFAULT 0,
    checks           bigint NOT NULL DEFAULT 0
);
CREATE INDEX refund_due ON refund (provider, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX refund_by_order ON refund (order_id);
CREATE INDEX refund_by_payment ON refund (payment_id);
CREATE INDEX refund_by_reference ON refund (reference);
CREATE INDEX refund_by_time ON refund (settled_at, payment_id);

-- Verified callbacks, as they came.
CREATE TABLE callback (
    provider    text COLLATE "C" NOT NULL,
    id          text COLLATE "C" NOT NULL,
    body        bytea NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (provider, id)
);
CREATE INDEX callback_age ON callback (received_at);

-- The operators' queue. Text that does not apply is empty, so that the key can tell a repeat.
CREATE TABLE exception (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind        text COLLATE "C" NOT NULL CHECK (kind <> ''),
    status      text COLLATE "C" NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'resolved')),
    source      text COLLATE "C" NOT NULL CHECK (source IN ('payments', 'reconciliation')),
    detail      text NOT NULL,
    order_id    bigint,
    payment_id  text COLLATE "C" NOT NULL,
    refund_id   text COLLATE "C" NOT NULL,
    provider    text COLLATE "C" NOT NULL,
    reference   text COLLATE "C" NOT NULL,
    amount      bigint NOT NULL,
    currency    text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    resolved_at timestamptz,
    resolved_by text,
    resolution  text,
    UNIQUE (kind, payment_id, refund_id, provider, reference)
);
CREATE INDEX exception_by_status ON exception (status, source, id);

-- The rest is what `orderly reconcile` remembers between runs, and what it reads.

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
