CREATE TABLE staff_token (
    digest     bytea PRIMARY KEY, -- SHA-256 of the token's text, which is not kept
    name       text NOT NULL,
    scopes     text[] NOT NULL CHECK (scopes <@ '{read,catalog,place,fulfil,refund,operate}'),
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX staff_token_live_name ON staff_token (name) WHERE revoked_at IS NULL;

-- Written before an action is carried out. Of the body it holds only the reason, and so no address.
CREATE TABLE audit (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    actor    text NOT NULL,
    method   text NOT NULL,
    path     text NOT NULL,
    order_id bigint, -- the order that the path names
    reason   text,
    status   integer, -- the HTTP status of the answer; NULL if it is not known
    trace    bytea,
    at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX audit_by_order ON audit (order_id, id) WHERE order_id IS NOT NULL;
