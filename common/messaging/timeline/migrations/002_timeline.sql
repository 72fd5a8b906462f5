-- common/messaging/timeline/timeline.h explains these.
CREATE TABLE commit_log (
    id    bigint PRIMARY KEY,
    known bytea -- the message Timeline: what the process knew of every database
);
CREATE TABLE commit_horizon (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    pruned_through bigint NOT NULL
);
INSERT INTO commit_horizon (pruned_through) VALUES (0);

CREATE TABLE lost_commit (
    id           bigint PRIMARY KEY,
    noticed_at   timestamptz NOT NULL DEFAULT now(),
    recovered_at timestamptz
);
CREATE INDEX lost_commit_unrecovered ON lost_commit (id) WHERE recovered_at IS NULL;
