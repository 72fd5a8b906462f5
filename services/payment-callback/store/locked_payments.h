/* Loads attempts and refunds under lock, and saves them, with one statement for each table. */
#pragma once

#include "common/messaging/batch.h"
#include "services/payment-callback/rules/model.h"

/* Name the rows with payments_want_*, call payments_lock, change them in place, then call payments_save. */
struct locked_payments {
    struct batch *batch;
    int64_t now; /* the database's clock, under the locks */

    struct db_columns attempt_ids, refund_ids;
    GHashTable *attempts_by_id, *refunds_by_id;
    LIST(struct stored_attempt *) attempts;
    LIST(struct stored_refund *) refunds;
};

struct locked_payments payments_begin(struct batch *batch);
void payments_want_attempt(struct locked_payments *payments, const char *id);
void payments_want_refund(struct locked_payments *payments, const char *id);
void payments_lock(struct locked_payments *payments);
void payments_save(struct locked_payments *payments);

/* NULL if there is none. */
struct attempt *payments_find_attempt(const struct locked_payments *payments, const char *id);
struct refund *payments_find_refund(const struct locked_payments *payments, const char *id);
struct attempt *payments_add_attempt(struct locked_payments *payments, const struct attempt *attempt);
/* Its first call comes no sooner than `gap` after that of the payment's refund before it. */
struct refund *payments_add_refund(struct locked_payments *payments, const struct refund *refund, int64_t gap);

/* The current row of a query on that table, copied into the arena. An attempt comes without its charges. */
struct attempt attempt_from_row(struct arena *arena, const struct db_rows *row);
struct refund refund_from_row(struct arena *arena, const struct db_rows *row);
