/* The order databases as they are now: their shards, and the moves that they have a record of. */
#pragma once

#include "common/settings.h"
#include "tools/cli/database/session.h"
#include "tools/cli/shard/planning.h"

/* SQLSTATEs */
#define LOCK_NOT_AVAILABLE "55P03"
#define OBJECT_IN_USE "55006"

enum move_step {
    STEP_PLAN,
    STEP_PREPARE,
    STEP_COPY,
    STEP_VERIFY,
    STEP_FREEZE,
    STEP_SWITCH, /* the commit point */
    STEP_RELEASE,
    STEP_UNSUBSCRIBE,
    STEP_CLEAN,
    STEP_COUNT,
};

extern const char *const move_step_names[STEP_COUNT];
/* STEP_COUNT if there is none of that name. */
enum move_step step_named(const char *name);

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

struct move {
    const char *name;
    uint64_t shards;
    struct site *source, *target;
    enum move_step done;
    bool is_in_doubt, is_aborting;
    struct arena *arena;
    int64_t frozen_at, reported_at; /* by this process */
    int64_t rows;                   /* that the current step has been through */
};

/* Starts as {0}. */
struct survey {
    struct arena arena;
    struct site sites[MAX_ORDER_DATABASES];
    struct shard_map map;
    LIST(struct move) moves;
};

void survey_drop(struct survey *survey);
/* Looks through the order service's URLs. A database that is down is no failure of these two. */
MUST_CHECK bool survey_look(struct survey *survey, struct error *err);
/* Looks as the superuser, with the lock that keeps other movers out for as long as a session lasts. */
MUST_CHECK bool survey_take_charge(struct survey *survey, struct error *err);
/* Whether each shard but the excused is served exactly once. */
MUST_CHECK bool survey_check_map(struct survey *survey, uint64_t excused, struct error *err);

/* NULL unless one is set. It names the order database, whichever the setting does. */
const char *site_admin_url(struct arena *arena, const struct order_database *database);
/* False, with the database's name and the failure, if its session has failed. */
MUST_CHECK bool site_check(const struct site *site, struct error *err);
/* Of the first row of the last statement; "" or 0 if there is none. */
const char *site_text(const struct site *site, const char *column);
int64_t site_number(const struct site *site, const char *column);
/* Runs the statement that `sql` writes, if it writes one. */
#define site_run_written(site, sql, ...)                                                                               \
    (session_run(&(site)->session, sql __VA_OPT__(, ) __VA_ARGS__), session_run_result(&(site)->session, (sql)->name))

bool site_has_record(const struct site *site, const struct move *move);
/* As in "shards 0-7 from orders to orders1". */
const char *move_describe(const struct move *move);
