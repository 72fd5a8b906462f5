/* The part of the inventory that one batch has locked and loaded. Later items see what earlier ones did to it. */
#pragma once

#include "common/domain/messages.h"

struct stock {
    Sku *sku;
    bool changed;
};

enum hold_state { HOLD_HELD, HOLD_SOLD, HOLD_RELEASED };

struct hold {
    uint64_t order_id;
    const char *sku, *buyer;
    int64_t quantity, restocked;
    enum hold_state state;
    bool counted; /* towards the buyer's allowance */

    enum { HOLD_UNCHANGED, HOLD_CHANGED, HOLD_NEW } change;
    struct hold *next_of_order, *next_of_buyer;
};

struct locked_stock {
    struct arena *arena;
    int64_t now;
    LIST(struct stock *) stocks;
    LIST(struct hold *) holds;
    GHashTable *stock_by_sku, *holds_by_order, *counted_holds_by_buyer;
};

struct locked_stock *locked_stock_new(struct arena *arena);
struct stock *stock_add_sku(struct locked_stock *locked, Sku *sku);
struct hold *stock_add_hold(struct locked_stock *locked, const struct hold *hold);

/* Each gives NULL if there is none. The last two start the lists that the holds' links continue. */
struct stock *stock_of_sku(const struct locked_stock *locked, const char *sku);
struct hold *hold_of_line(const struct locked_stock *locked, uint64_t order_id, const char *sku);
struct hold *holds_of_order(const struct locked_stock *locked, uint64_t order_id);
struct hold *holds_of_buyer(const struct locked_stock *locked, const char *buyer);
