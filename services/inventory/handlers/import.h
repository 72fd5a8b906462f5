/* Sets many SKUs' terms and total stock at once. The totals are read under the row locks, so a repeat changes nothing.
 * Of two imports that both create a SKU, one fails on its key and is run again. */
#pragma once

#include "common/batch.h"
#include "services/inventory/shelf.h"

/* Adds the SKUs to the names that the batch will lock. */
void import_name_skus(struct db *db, struct db_columns *names, const ImportSkus *request);
void import_handle(struct batch *batch, struct shelf *shelf, const struct work *work);
