/* The orders that one batch has locked, and all that is to be written about them: name the orders with desk_want,
 * desk_lock them, take steps, and desk_save. The lane's context is the policy. */
#pragma once

#include "common/batch.h"
#include "services/order/events/writer.h"
#include "services/order/fence.h"
#include "services/order/rules/step.h"

/* An order on the desk. */
struct folder {
    Order *order;
    bytes key_digest;
    bool is_news;            /* gateways may hold an older version */
    bool had_refund_request; /* as it is stored */
    int64_t stored_version;  /* 0 for a new order */
    LIST(struct status_change) status_changes;
};

struct desk {
    struct batch *batch;
    int64_t now; /* the database's clock, read under the locks */
    struct fence *fence;
    struct db_columns wanted, settlements, references;
    struct event_writer events;
    LIST(struct folder *) folders;
    GHashTable *by_id, *by_key;
};

/* Raises the fence. */
struct desk *desk_new(struct batch *batch);
void desk_want(struct desk *desk, uint64_t order_id);
void desk_want_key(struct desk *desk, const char *buyer, bytes key_digest);
void desk_lock(struct desk *desk);

/* NULL if there is no such order in the shards that are served. A rejected order has given up its key. */
struct folder *desk_find(const struct desk *desk, uint64_t order_id);
struct folder *desk_find_key(const struct desk *desk, const char *buyer, bytes key_digest);
void desk_add(struct desk *desk, Order *order, bytes key_digest);

/* A rule is run between these two. `item` is the one that led to the step, or NULL. */
struct step *desk_begin_step(struct desk *desk, struct folder *folder, struct cause cause);
void desk_end_step(struct desk *desk, struct folder *folder, const struct step *step, const Item *item);
/* Takes the step that rejects an overdue order. Accepts NULL. */
void desk_reject_if_overdue(struct desk *desk, struct folder *folder);

void desk_save(struct desk *desk);
