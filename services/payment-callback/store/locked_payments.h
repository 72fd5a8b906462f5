/* Loads attempts and refunds under lock, and saves them, with one statement for each table. */
#pragma once

#include "common/messaging/batch.h"
#include "services/payment-callback/rules/model.h"

/* Name the rows with store_want_*, call store_load, change them in place, then call store_save. */
struct store {
    struct batch *batch;
    int64_t now; /* the database's clock, under the locks */

    struct db_columns attempt_ids, refund_ids;
    GHashTable *attempts_by_id, *refunds_by_id;
    LIST(struct stored_attempt *) attempts;
    LIST(struct refund *) refunds;
};

struct store store_start(struct batch *batch);
void store_want_attempt(struct store *store, const char *id);
void store_want_refund(struct store *store, const char *id);
void store_load(struct store *store);
void store_save(struct store *store);

/* NULL if there is none. */
struct attempt *store_attempt(const struct store *store, const char *id);
struct refund *store_refund(const struct store *store, const char *id);
struct attempt *store_add_attempt(struct store *store, const struct attempt *attempt);

/* The current row of a query on that table, copied into the arena. An attempt comes without its charges. */
struct attempt attempt_from_row(struct arena *arena, const struct db_rows *row);
struct refund refund_from_row(struct arena *arena, const struct db_rows *row);
