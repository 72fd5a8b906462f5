/* A session with one order database, and what the survey found there. */
#pragma once

#include "common/domain/addresses.h"
#include "common/postgres/session.h"

/* SQLSTATEs */
#define LOCK_NOT_AVAILABLE "55P03"
#define OBJECT_IN_USE "55006"

/* One order database. If it could not be read, its session has failed and all after that is zero. */
struct site {
    const struct order_database *database; /* NULL if it has no URL */
    struct session session;
    bool was_read, has_mover;
    uint64_t shards, frozen;
    int64_t version, bytes;
    int64_t wal_bytes;     /* that a move's slots keep from being removed */
    const char *move_name; /* "" if it has no record of one */
};

/* NULL unless one is set. It names the order database, whichever the setting does. */
const char *site_admin_url(struct arena *arena, const struct order_database *database);
/* False, with the database's name and the failure, if its session has failed. */
MUST_CHECK bool site_check(const struct site *site, struct error *err);
/* Repeats a statement while what it needs is locked or in use. A deadline that passes is an ERROR_RACE. */
MUST_CHECK bool site_run_when_free(struct site *site, const struct sql *sql, int64_t deadline, struct error *err);
