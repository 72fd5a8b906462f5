/* Removes from the databases what is safe in a file.
 *
 * An order goes first, then its money, then its holds. A run that ends in between leaves rows without an order, which
 * the horizon excuses to `orderly reconcile`, and which the next run finds. */
#pragma once

#include "tools/operations/reconcile/order_records.h"

/* Copies what it needs into the arena. */
struct removal removal_of(struct arena *arena, const struct order_record *record);
/* Works in small batches. Adds to `*removed` how many orders went; the others have changed since they were read. */
MUST_CHECK bool removals_apply(struct connections *connections, removal_list removals, int64_t cutoff, int64_t *removed,
                               struct error *err);
