/* The order databases as they are now: their shards, and the moves that they have a record of. */
#pragma once

#include "tools/operations/shard/planning.h"
#include "tools/operations/shard/site.h"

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

struct move {
    const char *name;
    uint64_t shards;
    struct site *source, *target;
    enum move_step done;
    bool is_in_doubt, is_aborting;
    struct arena *arena;
    int64_t frozen_at, reported_at; /* by this process */
    int64_t rows;                   /* that the current step has been through */
    GString *unprinted;             /* lines of its report */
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

bool site_has_record(const struct site *site, const struct move *move);
/* site_check, for both. */
MUST_CHECK bool move_check(const struct move *move, struct error *err);
/* As in "shards 0-7 from orders to orders1". */
const char *move_describe(const struct move *move);
