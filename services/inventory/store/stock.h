/* Moves the locked stock between Postgres and memory. It is the state of every batch of this service. */
#pragma once

#include "common/messaging/batch.h"
#include "services/inventory/rules/locked_stock.h"

/* The hooks of a handler table. A lane that changes nothing loads by store_read. */
batch_handler store_begin, store_lock, store_read, store_save;

/* These name what is to be loaded: a SKU, and an order's holds. */
void store_want_sku(struct batch *batch, const char *sku);
void store_want_holds(struct batch *batch, uint64_t order_id);
struct locked_stock *store_stock(const struct batch *batch);

/* From a row of the table sku. */
Sku *sku_from_row(struct arena *arena, const struct db_rows *row);
/* Adds the rows of the table hold, unless they are there already. */
void store_add_holds(struct locked_stock *locked, struct db_rows *rows);

/* Has some of a locked SKU's holds below that order count towards their buyers' allowance. True if more are left. */
bool store_count_earlier_holds(struct db *db, const char *sku, int64_t below);
/* Gives the locked SKU these terms, or creates it. The counts stay as they are. */
struct stock *store_put_sku(struct db *db, struct locked_stock *locked, const Sku *terms);
/* Records an adjustment that stock_adjust has made. `key_digest` may be empty. */
void store_add_to_ledger(struct db *db, const Sku *sku, int64_t delta, const char *reason, const char *actor,
                         bytes key_digest);
void store_seller_order(struct batch *batch, const SellerOrderChanged *change);
