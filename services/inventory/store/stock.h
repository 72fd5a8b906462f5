/* Moves a shelf between Postgres and memory. */
#pragma once

#include "common/batch.h"
#include "services/inventory/shelf.h"

/* From a row of the table sku. */
Sku *store_read_sku(struct arena *arena, const struct db_rows *row);

/* Puts rows of the table sku on the shelf. */
void store_read_stocks(struct shelf *shelf, struct db_rows *rows);
/* The same for the SKUs that the one column `names` has, which it locks. */
void store_lock_skus(struct db *db, struct shelf *shelf, const struct db_columns *names);
/* Puts the rows of the table hold on the shelf, unless they are there already. */
void store_read_holds(struct shelf *shelf, struct db_rows *rows);
/* Writes the counts and holds that changed, and announces those SKUs and any that are news. */
void store_save(struct batch *batch, const struct shelf *shelf);

/* Gives the SKU on the shelf these terms, or creates it. The counts stay as they are. */
struct stock *store_put_sku(struct db *db, struct shelf *shelf, const Sku *terms);
/* Records an adjustment that stock_adjust has made. `key_digest` may be empty. */
void store_add_to_ledger(struct db *db, const Sku *sku, int64_t delta, const char *reason, const char *actor,
                         bytes key_digest);
