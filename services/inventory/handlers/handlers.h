/* One table for each lane. */
#pragma once

#include "common/messaging/batch.h"
#include "common/messaging/handlers.h"

/* The order service's messages: holds, settlements, and the sellers' lists. */
extern const struct handler_table inventory_queue_handlers;
/* Staff's changes to SKUs and stock. */
extern const struct handler_table inventory_change_handlers;
extern const struct handler_table inventory_read_handlers;
/* Buyers' entries. */
extern const struct handler_table inventory_entry_handlers;

/* housekeeping.c. The timed lane: it serves waitlists, goes on with what a new rule about buyers has begun, and prunes.
 */

struct housekeeping {
    int64_t last_sale_id;
    bool is_tidying;
    int64_t ran_at, lapses_wait_until, tidied_at; /* monotonic */
};
extern const struct setting housekeeping_settings[];
void inventory_housekeeping(struct batch *batch);

/* sales.c. Staff's changes to sales, and reads of them. */

/* One that store_want_sale named, with all its SKUs; or NULL. */
struct sale *locked_sale(struct batch *batch, const char *name);
const char *validate_sale(const Item *item);
void lock_for_sale(struct batch *batch, struct work *work);
void apply_sale(struct batch *batch, const struct work *work);
void lock_for_deletion(struct batch *batch, struct work *work);
void apply_deletion(struct batch *batch, const struct work *work);
void want_listed_sales(struct batch *batch, struct work *work);
void answer_sales(struct batch *batch, const struct work *work);
void want_followed_sale(struct batch *batch, struct work *work);
void follow_sale(struct batch *batch, const struct work *work);

/* entries.c */

void lock_for_entry_erasure(struct batch *batch, struct work *work);
void erase_entries(struct batch *batch, const struct work *work);
void want_sale_of_entries(struct batch *batch, struct work *work);
void answer_entries(struct batch *batch, const struct work *work);

/* import.c. Sets many SKUs' terms and total stock at once. The totals are read under the row locks, so a repeat changes
 * nothing. Of two imports that both create a SKU, one fails on its key and is run again. */
const char *validate_import(const Item *item);
void lock_for_import(struct batch *batch, struct work *work);
void apply_import(struct batch *batch, const struct work *work);
