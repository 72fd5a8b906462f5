/* The rules of stock. They read and change the locked stock, and nothing else. */
#pragma once

#include "common/domain/catalog.h"
#include "services/inventory/rules/locked_stock.h"

/* Holds every line, or none. Sets `held` or `refusal`, or neither for an order that was seen before. */
struct hold_outcome {
    StockHeld *held;
    Problem *refusal;
};
struct hold_outcome stock_hold(struct locked_stock *locked, const HoldStock *request);

/* Sells or releases an order's holds, and takes back restocked units. Safe to repeat, in any order.
 * False, with nothing changed, if it contradicts what happened before. */
MUST_CHECK bool stock_settle(struct locked_stock *locked, const SettleStock *settlement);

/* Holds again the units of an order that inventory has forgotten. If they are not there, that is a shortfall.
 * False, with nothing changed, if it has forgotten a SKU too. */
MUST_CHECK bool stock_restore_holds(struct locked_stock *locked, const SettleStock *order);

/* Adds to the available units, or removes from them. */
Problem *stock_adjust(struct arena *arena, struct stock *stock, int64_t delta);

/* The sum of all adjustments. */
int64_t stock_total(const Sku *sku);
/* Whether a hold on this SKU depends on the buyer's other orders. */
bool sku_has_buyer_rules(const Sku *sku);

/* import.c */
/* What importing would make of a SKU. `current` is NULL for a new one; it is not changed. */
ImportedSku *import_plan(struct arena *arena, const Sku *current, const SkuToImport *wanted);
/* The Problem of a plan whose outcome is REFUSED. */
Problem *import_refusal(struct arena *arena, const ImportedSku *plan);

/* on_hand.c. The units in the building. */
#define MAX_AGE_OF_A_COUNT DAYS(7)
/* Takes what has left of a sold hold. `returned` is how many of those are back on sale. */
void stock_track(struct locked_stock *locked, struct hold *hold, const SettleStock *settlement, int64_t returned);
/* `since` is what has come in, less what has left, after the count. */
Problem *stock_count(struct arena *arena, struct stock *stock, int64_t on_hand, int64_t counted_at, int64_t since,
                     int64_t now);
/* A SKU that is stored already may keep any name. */
Problem *sku_check_new_name(struct arena *arena, const char *name);
