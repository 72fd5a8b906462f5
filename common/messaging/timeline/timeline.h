/* Notices a database that has gone back in time: by a restore, or by a failover to a standby that lagged.
 *
 * A batch that changes anything logs an id for its commit. Each process knows the latest ids of every database. It
 * passes them on in its envelopes and twice a second, and stores them with its own commits, so that they outlast a
 * restart of everything. A database that lacks an id that is claimed for it has lost that commit, and says so until
 * `orderly recover`. Ids are looked up and not compared, so new commits cannot hide a loss. */
#pragma once

#include "common/messaging/bus.h"
#include "common/postgres/db.h"
#include "common/postgres/session.h"
#include "proto/bus.pb-c.h"

enum { TIMELINE_EVERY_MS = 100 };

struct batch;
/* What one process knows. Any of its threads may use it. */
struct timeline;

/* NULL on failure. */
struct timeline *timeline_new(const struct bus *bus, struct error *err);
void timeline_free(struct timeline *timeline);
/* Whether any database is known to await recovery. */
bool timeline_has_gone_back(struct timeline *timeline);

/* A batch's own part. */
struct timeline_entry {
    struct timeline *timeline;
    const char *database;
    struct db_columns claims; /* about this database */
    uint64_t id;
    bytes known; /* a packed Timeline, which can be appended to an Envelope */
    struct db_rows *outcome;
    bool has_row;
};

/* Before a lane's first batch. */
void timeline_load(struct timeline *timeline, struct db *db);
void timeline_take_claims(struct batch *batch, Commit *const *commits, size_t count);
/* Once for a transaction, after its first write. It costs no round trip. */
void timeline_log_commit(struct batch *batch);
/* For a batch from a queue, this has also weighed what its envelopes claim. */
bool batch_has_gone_back(struct batch *batch);
/* After the commit. */
void timeline_note_commit(struct batch *batch);
/* A timed handler that listens, checks, tells and prunes. */
void timeline_keep(struct batch *batch);

/* For tools. The id of the newest lost commit that awaits recovery, or 0. */
uint64_t timeline_find_loss(struct db *db);
void timeline_accept_losses(struct db *db, uint64_t newest);
/* For a restore of every database, of which no peer would know. */
void timeline_declare_loss(struct db *db);

/* For an administrator's session. Until its transaction ends, no schema of its database commits a batch. */
MUST_CHECK bool timeline_pause_commits(struct session *session, struct error *err);
