/* The services' databases, as a reconciliation reaches them. No statement or transaction spans two. */
#pragma once

#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/postgres/db.h"
#include "tools/operations/reconcile/compare/compare.h"

#define USUAL_PATIENCE SECONDS(30)

struct book {
    struct db_schema schema;
    const char *sender; /* of the messages in its outbox */
    struct db *db;
    const struct order_database *orders; /* NULL for the others */
    uint64_t shards;                     /* that it served when it was last asked */
};

/* Inventory, payment, and then the order databases by their number. Starts as {0}. */
struct books {
    struct arena page; /* what was read; to be dropped between transactions */
    struct arena lasting;
    struct book all[2 + MAX_ORDER_DATABASES];
    size_t count;
    int64_t patience; /* with messages that are on their way, and with shards that are being handed over */
    const struct sql *const *further[3]; /* optional: more statements for each kind of book */
};
enum { INVENTORY_BOOK, PAYMENT_BOOK, FIRST_ORDER_BOOK };

/* Connects to none yet. */
MUST_CHECK bool books_open(struct books *books, struct error *err);
void books_drop(struct books *books);

/* Where the order's shard was last seen. Should it move on, that database forwards what it is sent. */
struct book *books_of_order(struct books *books, uint64_t order_id);
MUST_CHECK bool book_commit(const struct book *book, struct error *err);
MUST_CHECK bool books_commit(const struct books *books, struct error *err);

struct order_rows {
    LIST(struct db_rows *) of_each;
    int64_t now;      /* by the clock that is furthest behind */
    int64_t versions; /* rises whenever a shard comes or goes anywhere */
};
/* Runs a statement, or none, in every order database. Does it all again until they served each shard exactly once. */
MUST_CHECK bool books_query_orders(struct books *books, const struct sql *sql, const struct db_columns *columns,
                                   struct order_rows *result, struct error *err);
/* Orders and money from before this time may have been archived. Leaves the payment book's transaction open. */
int64_t books_archived_before(const struct books *books);

/* Returns once every message that had been sent has taken effect, and so have those that it caused. */
MUST_CHECK bool books_await_messages(struct books *books, struct error *err);
/* For a loop that waits: pauses, and is false once the patience that began at `since` has run out. */
bool books_pause(const struct books *books, int64_t since);

/* The columns that every statement on reconcile_money has. */
struct money money_from_row(const struct db_rows *row);
