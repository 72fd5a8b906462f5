/* What the databases have committed, as their triggers tell it. The promises are checked after each commit. */
#pragma once

#include "common/domain/messages.h"
#include "tests/simulation/ports.h"

/* One committed state of an order or a SKU. */
struct version {
    int64_t number, at;
    unsigned heard_by;        /* a bit for the slot of each gateway that was hearing the replica that wrote it */
    int64_t price, available; /* of a SKU */
};
typedef LIST(struct version) version_list;

struct order_record {
    const Order *order;
    const char *id;
    const char *status; /* of its row */
    const char *key;    /* the buyer and the digest of the idempotency key */
    int64_t unrecorded_changes, paid_events;
    version_list versions;
    const struct event_record *last_event;
    unsigned crashes; /* a bit for each kind of service that its messages crash */
    bool is_damaged, was_damaged, is_pruned;
    bool was_out_of_stock;
};

struct sku_record {
    const char *sku;
    int64_t available, reserved, sold, gone, shortfall, limit_per_buyer;
    bool one_unpaid_order, paused;
    int64_t stocked;   /* by its ledger */
    GHashTable *holds; /* struct hold_record by order id */
    version_list versions;
};

struct hold_record {
    int64_t reserved, sold;
};

struct event_record {
    const char *id;
    int64_t committed_at;
    uint64_t order_id;
    const char *database;
    const struct event_record *previous; /* of the same order */
    unsigned delivered_to;               /* a bit for each webhook */
    bool is_published, is_read;
};

extern struct records {
    LIST(struct order_record *) orders;
    LIST(struct sku_record *) skus;
    LIST(struct event_record *) events;
    LIST(const char *) queued; /* the references and refund ids in the operators' queue */
} records;

/* Takes the references to the rows. */
void records_take_commit(const char *database, json_t **rows, size_t count);
/* A packed EventBatch has reached the stream. */
void records_note_published(bytes events);

/* Each is NULL if there is none. */
struct order_record *order_record(uint64_t id);
struct sku_record *sku_record(const char *sku);
struct event_record *event_record(const char *id);

#define IS(order, name) ((order)->status == ORDER__STATUS__##name)
#define IS_UNPAID(order) (IS(order, PENDING_PAYMENT) || IS(order, PAYING))
#define REQUIRE_OF(order, condition, ...) REQUIRE(ID_TEXT((order)->id), condition, __VA_ARGS__)
