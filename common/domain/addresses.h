/* Where each service's lanes listen. routing.h says which of them takes a message. */
#pragma once

#include <stdint.h>

#define INVENTORY_SENDER "inventory"
#define INVENTORY_QUEUE "inventory"
#define INVENTORY_CHANGES "inventory-changes"
#define INVENTORY_ENTRIES "inventory-entries"
#define INVENTORY_READS "inventory-reads"

#define PAYMENT_SENDER "payment"
#define PAYMENT_QUEUE "payment"
#define PAYMENT_CALLS "payment-calls"

#define TIMEOUT_SENDER "timeout"
#define TIMEOUT_QUEUE "timeout"
#define TIMEOUT_CALLS "timeout-calls"

#define STAFF_CALLS "gateway-staff"
#define BACK_OFFICE_CALLS "gateway-back-office"

#define ORDER_EVENTS "orders"

enum { MAX_ORDER_DATABASES = 16 };

enum order_lane {
    ORDER_PLACEMENTS, /* a queue: new requests */
    ORDER_SAGA,       /* a queue: what other services report */
    ORDER_TIMERS,     /* a queue of its own, since a million can fall due at once */
    ORDER_POLLS,      /* calls that ask what became of a request */
    ORDER_CHECKS,     /* calls from the sold-out gate */
    ORDER_CHANGES,    /* calls that change an order */
    ORDER_READS,      /* calls that read one order, or one buyer's */
    ORDER_SEARCHES,   /* staff's calls that may read many */
    ORDER_LANE_COUNT,
    FIRST_ORDER_CALL_LANE = ORDER_POLLS,
};

/* The order service is addressed by database rather than by shard, so that envelopes stay full. */
struct order_database {
    int64_t number;
    const char *name; /* as the service of its dead letters: orders, orders1, orders2, ... */
    const char *url_setting, *admin_url_setting;
    const char *sender;
    const char *lanes[ORDER_LANE_COUNT];
};

extern const struct order_database order_databases[MAX_ORDER_DATABASES];

/* NULL unless that is the name, or the sender, of an order database. */
const struct order_database *order_database_named(const char *name);
const struct order_database *order_database_of_sender(const char *sender);
/* Where to report on what that sender asked for. A replayed dead letter has lost its sender, so its report goes to
 * database 0, which once had every shard and knows where each went. */
const struct order_database *order_database_to_answer(const char *sender);
