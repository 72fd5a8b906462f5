/* The order databases as they are now: their shards, and the moves that they have a record of. */
#pragma once

#include "common/postgres/session.h"
#include "services/order/admin/admin.h"

/* A session with one order database. If it could not be read, its session has failed and all after that is zero. */
struct endpoint {
    const struct order_database *database; /* NULL if it has no URL */
    const char *url, *admin_url;
    struct session session;
    bool was_read, has_mover;
    uint64_t shards, frozen;
    int64_t version, bytes;
    int64_t wal_bytes;     /* that a move's slots keep from being removed */
    const char *move_name; /* "" if it has no record of one */
};

/* False, with the database's name and the failure, if its session has failed. */
MUST_CHECK bool endpoint_check(const struct endpoint *endpoint, struct error *err);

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
enum move_step move_step_named(const char *name);

struct move {
    const char *name;
    uint64_t shards;
    struct endpoint *source, *target;
    enum move_step done;
    bool is_in_doubt, is_aborting;
    struct arena *arena;
    int64_t frozen_at, reported_at;                            /* by this process */
    int64_t rows;                                              /* that the current step has been through */
    void (*report)(const struct move *move, const char *line); /* must be set before a step is taken */
};

/* Starts as {0}. */
struct topology {
    struct arena arena;
    struct endpoint endpoints[MAX_ORDER_DATABASES];
    struct shard_map map;
    LIST(struct move) moves;
};

void topology_drop(struct topology *topology);
/* Both lists are by the database's number. A URL is "" and an admin URL is NULL if there is none. Without the second
 * list it only looks. With it, it reads as the administrator, under the lock that keeps other movers out for as long as
 * a session lasts. A database that is down is no failure. */
MUST_CHECK bool topology_read(struct topology *topology, const char *const *urls, const char *const *admin_urls,
                              struct error *err);
/* endpoint_check, for all. */
MUST_CHECK bool topology_check(const struct topology *topology, struct error *err);
/* Whether each shard but the excused is served exactly once. */
MUST_CHECK bool topology_check_map(struct topology *topology, uint64_t excused, struct error *err);

/* retire.c. Has the others forget that database, and gives database 0 its sums of sales. */
MUST_CHECK bool topology_retire(struct topology *topology, unsigned number, bool forgets_events, struct error *err);

bool endpoint_has_record(const struct endpoint *endpoint, const struct move *move);
/* endpoint_check, for both. */
MUST_CHECK bool move_check(const struct move *move, struct error *err);
/* As in "shards 0-7 from orders to orders1". */
const char *move_describe(const struct move *move);
