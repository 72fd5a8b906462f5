/* The services' databases, as a reconciliation reaches them. No statement or transaction spans two. */
#pragma once

#include "common/db.h"
#include "common/domain/ids.h"
#include "tools/cli/reconcile/compare/compare.h"

struct book {
    struct db_schema schema;
    const char *sender; /* of the messages in its outbox */
    struct db *db;
};

/* Inventory, payment, and then the order databases by their number. Starts as {0}. */
struct books {
    struct arena page; /* what was read; to be dropped between transactions */
    struct arena lasting;
    struct book all[2 + SHARD_COUNT];
    size_t count;
    int64_t patience; /* with messages that are on their way */
};
enum { INVENTORY_BOOK, PAYMENT_BOOK, FIRST_ORDER_BOOK };

/* Connects to none yet. */
MUST_CHECK bool books_open(struct books *books, struct error *err);
void books_drop(struct books *books);

struct book *books_of_order(struct books *books, uint64_t order_id);
MUST_CHECK bool book_commit(const struct book *book, struct error *err);
MUST_CHECK bool books_commit(const struct books *books, struct error *err);
/* Fails unless each shard is owned by exactly one order database, as it is not during a move. */
MUST_CHECK bool books_hold_every_order(const struct books *books, struct error *err);

/* Returns once every message that had been sent has taken effect, and so have those that it caused. */
MUST_CHECK bool books_await_messages(struct books *books, struct error *err);
/* For a loop that waits: pauses, and is false once the patience that began at `since` has run out. */
bool books_pause(const struct books *books, int64_t since);

/* The columns that every statement on reconcile_money has. */
struct money money_from_row(const struct db_rows *row);
