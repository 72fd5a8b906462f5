/* Moves the locked stock between Postgres and memory. It is the state of every batch of this service. */
#pragma once

#include "common/messaging/batch.h"
#include "services/inventory/rules/locked_stock.h"

/* The hooks of a handler table. A lane that changes nothing loads by store_read. */
batch_handler store_begin, store_lock, store_read, store_save;
/* The two halves of store_lock. Between them, the SKUs say what more to want. */
batch_handler store_lock_skus, store_lock_sales;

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
/* Its subject's number and version make its id. */
void store_publish(struct batch *batch, StockEvent *event, int64_t subject, int64_t version);

/* counts.c */
/* Sets the units on hand, with a row in the ledger. Operators are told of a shortfall. */
Problem *store_count(struct batch *batch, struct stock *stock, const CountStock *request, const char *actor);
void store_save_movements(struct batch *batch);

/* sales.c */

/* These name what store_lock_sales is to load. The first two also want all of the sale's SKUs, so they come before
 * store_lock_skus. They return the sale as it was a moment before the lock, or NULL. */
const Sale *store_want_sale(struct batch *batch, const char *name);
const Sale *store_want_sale_by_id(struct batch *batch, int64_t id);
/* A holder's holds and, if it may have one, entry. */
void store_want_holder(struct batch *batch, struct holder holder, bool with_entry);
/* Those of an order's buyer, in the sales of its locked SKUs. */
void store_want_holders_of(struct batch *batch, const HoldStock *request);
/* The entries that the buyer has made in that sale, or in all if it is 0. */
typedef LIST(struct holder) holder_list;
holder_list store_want_entries_of(struct batch *batch, const char *buyer, int64_t sale_id);

/* NULL, with the transaction failed, if it is damaged. */
Sale *sale_from_row(struct batch *batch, const struct db_rows *row);
struct sale *store_add_sale(struct batch *batch, const char *name);
/* After new terms, which may end some. */
void store_shorten_offers(struct batch *batch, const Sale *sale);
/* Lapses some of the offers whose time is up. */
void store_lapse_offers(struct batch *batch, struct sale *sale);
