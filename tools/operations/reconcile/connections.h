/* The services' databases, as reconcile and archive reach them. No statement or transaction spans two. */
#pragma once

#include "services/order/admin/admin.h"
#include "tools/operations/reconcile/compare/compare.h"

#define DEFAULT_WAIT SECONDS(30)

struct connection {
    const char *name;
    const char *sender; /* of the messages in its outbox */
    struct db *db;
    const struct order_database *orders; /* NULL for the others */
};

/* Starts as {0}. */
struct connections {
    struct arena page; /* what was read; to be dropped between transactions */
    struct arena lasting;
    LIST(struct connection) all;
    const struct connection *inventory, *payment;
    struct order_cluster orders;
    int64_t timeout;
};

/* Connects to none yet. The timeout is for messages on their way, and for shards that are being handed over. */
MUST_CHECK bool connections_open(struct connections *connections, int64_t timeout, struct error *err);
void connections_drop(struct connections *connections);

/* Where the order's shard was last seen. Should it move on, that database forwards what it is sent. */
const struct connection *connection_of_order(const struct connections *connections, uint64_t order_id);
MUST_CHECK bool connection_commit(const struct connection *connection, struct error *err);
MUST_CHECK bool connections_commit(const struct connections *connections, struct error *err);

/* Returns once every message that had been sent has taken effect, and so have those that it caused. */
MUST_CHECK bool connections_await_messages(struct connections *connections, struct error *err);

/* It lives in the connections' `page`. */
struct record_page {
    struct arena *arena;
    GHashTable *by_id;
    LIST(struct order_record *) all;
    int64_t orders; /* how many of them have one */
    int64_t now;
};

typedef bool page_visitor(void *context, const struct record_page *page, struct error *err);
/* Visits the ids up to `last`, and drops each page after its visit. */
MUST_CHECK bool order_records_walk(struct connections *connections, int64_t last, page_visitor *visit, void *context,
                                   struct error *err);
MUST_CHECK bool order_records_read(struct connections *connections, range_list ids, struct record_page *page,
                                   struct error *err);
