/* Runs handlers in transactions, on a database connection of its own. One thread uses a worker. */
#pragma once

#include "common/messaging/handlers.h"

struct worker {
    struct arena arena;
    const struct db_schema *schema;
    struct db *db;
    const struct bus *bus;
    struct timeline *timeline;   /* NULL for a tool */
    const char *database;        /* its name there */
    struct heartbeat *heartbeat; /* NULL unless the service makes announcements */
    const char *sender;          /* the address at which this service takes receipts */
    const char *queue;           /* where the envelopes come from; NULL if they are calls, which skip the inbox */
    const struct handler_table *handlers; /* for envelopes */
    void *context;
    int64_t linger;
};

void worker_init(struct worker *worker, const struct db_schema *schema);
void worker_drop(struct worker *worker);
/* How long to let work gather after the latest batch. Asked again, it is 0. */
int64_t worker_take_linger(struct worker *worker);

/* For an idle one: replaces a connection that has died, so that after a failover no work waits for that. */
MUST_CHECK bool worker_keep_connected(struct worker *worker, struct error *err);

/* One transaction without items. `more_waiting` may be NULL. */
MUST_CHECK bool worker_run(struct worker *worker, batch_handler *run, bool *more_waiting, struct error *err);

/* Work that did not come in envelopes, such as callbacks. Its pieces are numbered from 0. */
struct pieces {
    size_t count;
    /* It may be run again on the same pieces. */
    void (*handle)(struct batch *batch, size_t first, size_t count);
    /* For a piece that fails by itself, whenever it is tried. */
    void (*set_aside)(struct batch *batch, size_t piece, const char *reason);
};
/* In one transaction or, if their data makes that fail, in one each. False after an outage. */
MUST_CHECK bool worker_run_pieces(struct worker *worker, struct pieces pieces, struct error *err);

struct delivery {
    bytes packed;
    enum delivery_state { DELIVERY_OPEN, DELIVERY_DONE, DELIVERY_TOO_NEW } state;
};

/* Handles the open deliveries, in one transaction if it can. If their data makes that fail, it takes them item by
 * item and makes dead letters of those at fault. After an outage it returns false, and some deliveries are still open.
 */
MUST_CHECK bool worker_handle(struct worker *worker, struct delivery *deliveries, size_t count, struct error *err);
/* Tells the callers in the open deliveries that the service is unavailable. */
void worker_refuse(struct worker *worker, const struct delivery *deliveries, size_t count);

/* For a thread that has crashed: records the envelopes that it had in hand, if any, so that an item cannot crash one
 * replica after another for ever. */
void worker_record_crash(void);
