/* The one place where a stored order is decoded. */
#pragma once

#include "common/domain/messages.h"
#include "common/messaging/batch.h"
#include "common/postgres/db.h"

/* From a row with id, version, status and document. NULL if it is damaged. */
Order *order_decode(struct arena *arena, const struct db_rows *row);
/* The same for a handler, which also needs a reserving order's reservation. A damaged one fails the transaction. */
Order *order_from_row(struct db *db, struct arena *arena, const struct db_rows *row);

/* search.c */
/* A page of the orders that match, newest first. It can be short, or even empty, and still have a next cursor. */
OrderList *order_search(struct batch *batch, const ListOrders *filter, bool has_index);

/* Whether it can be answered only from the index. */
bool search_needs_index(const ListOrders *filter);

/* index.c. Derives the terms that orders are found by, and the sums of the reports. The fence must be up. */
/* Takes one step, unless another replica is at it and `waits` is false. False while older orders are still to be read.
 */
bool index_update(struct batch *batch, bool waits);
int64_t term_of(const char *kind, const char *text);
/* An unpaid order has one term, whether or not it is paying, since that changes without an event. */
int64_t term_of_status(Order__Status status);
