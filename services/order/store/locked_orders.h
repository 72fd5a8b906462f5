/* The orders that one batch has locked, and all that is to be written about them: name them with orders_want,
 * orders_lock them, change them, and orders_save. */
#pragma once

#include "services/order/rules/decision.h"
#include "services/order/store/event_writer.h"
#include "services/order/store/fence.h"

struct locked_order {
    Order *order;
    bytes key_digest;
    bool must_announce;      /* gateways may hold an older version */
    bool had_refund_request; /* as it is stored */
    int64_t stored_version;  /* 0 for a new order */
    LIST(struct status_change) status_changes;
};

struct locked_orders {
    struct batch *batch;
    int64_t now; /* the database's clock, read under the locks */
    struct fence *fence;
    struct db_columns wanted, settlements, references;
    struct event_writer events;
    LIST(struct locked_order *) all;
    GHashTable *by_id, *by_key;
};

/* Raises the fence. */
struct locked_orders *orders_begin(struct batch *batch);
void orders_want(struct locked_orders *orders, uint64_t order_id);
void orders_want_key(struct locked_orders *orders, const char *buyer, bytes key_digest);
void orders_lock(struct locked_orders *orders);

/* NULL if there is no such order in the shards that are served. A rejected order has given up its key. */
struct locked_order *orders_find(const struct locked_orders *orders, uint64_t order_id);
struct locked_order *orders_find_key(const struct locked_orders *orders, const char *buyer, bytes key_digest);
void orders_add(struct locked_orders *orders, Order *order, bytes key_digest);

void orders_save(struct locked_orders *orders);
