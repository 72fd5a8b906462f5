/* Moves orders between their rows and memory. */
#pragma once

#include "services/order/desk.h"

/* From a row with id, version, status and document. A damaged one gives NULL and fails the transaction. */
Order *store_read_order(struct batch *batch, const struct db_rows *row);
/* Writes the orders that are new or have changed. */
void store_save_orders(struct batch *batch, struct folder *const *folders, size_t count, int64_t now);
