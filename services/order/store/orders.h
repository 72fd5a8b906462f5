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
OrderList *order_search(struct batch *batch, const ListOrders *filter);
