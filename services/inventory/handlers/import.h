/* Sets many SKUs' terms and total stock at once. The totals are read under the row locks, so a repeat changes nothing.
 * Of two imports that both create a SKU, one fails on its key and is run again. */
#pragma once

#include "common/messaging/batch.h"

const char *validate_import(const Item *item);
void lock_for_import(struct batch *batch, struct work *work);
void apply_import(struct batch *batch, const struct work *work);
