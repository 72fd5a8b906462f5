/* One table for each lane. */
#pragma once

#include "common/messaging/batch.h"
#include "common/messaging/handlers.h"

/* The order service's messages: holds, settlements, and the sellers' lists. */
extern const struct handler_table inventory_queue_handlers;
/* Staff's changes to SKUs and stock. */
extern const struct handler_table inventory_change_handlers;
extern const struct handler_table inventory_read_handlers;

/* housekeeping.c. A timed handler that goes on with what a new rule about buyers has begun. */
void count_earlier_holds(struct batch *batch);

/* import.c. Sets many SKUs' terms and total stock at once. The totals are read under the row locks, so a repeat changes
 * nothing. Of two imports that both create a SKU, one fails on its key and is run again. */
const char *validate_import(const Item *item);
void lock_for_import(struct batch *batch, struct work *work);
void apply_import(struct batch *batch, const struct work *work);
