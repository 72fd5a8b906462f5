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
    due_at           timestamptz DEFAULT now(),
    calls            bigint NOT NULL DEFAULT 0,
    is_leased        boolean NOT NULL DEFAULT false,
    failures         bigint NOT NULL DEFAULT 0,
    checks           bigint NOT NULL DEFAULT 0
);
CREATE INDEX refund_due ON refund (provider, due_at) WHERE due_at IS NOT NULL;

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
