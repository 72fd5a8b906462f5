/* The part of the inventory that one batch has locked and loaded. Later items see what earlier ones did to it. */
#pragma once

#include "common/domain/ids.h"
#include "common/domain/messages.h"

struct stock {
    Sku *sku;
    bool changed, has_new_windows;
    bool was_available; /* when it was loaded */
    bool is_short;      /* it has, or in this batch had, a shortfall */
};

/* Units that came into the building, or left it. */
struct movement {
    const Sku *sku;
    int64_t at, units;
    bool was_counted; /* a count has shown it already, so the total is corrected for it */
};

struct sale {
    Sale *sale;
    bool changed;
    bool was_served;   /* by the timed lane */
    struct hmac *seed; /* once it was needed */
};

/* One buyer or person in one sale. */
struct holder {
    int64_t sale_id; /* 0 for none */
    uint8_t digest[KEY_DIGEST_BYTES];
};

struct entry {
    struct holder holder;
    Entry *entry;
    struct sale *sale;
    bool changed;
    Entry__Status stored_status;
};

enum hold_state { HOLD_HELD, HOLD_SOLD, HOLD_RELEASED };

struct hold {
    uint64_t order_id;
    const char *sku, *buyer;
    int64_t quantity, restocked;
    enum hold_state state;
    bool counted; /* towards the buyer's allowance */

    enum { HOLD_UNCHANGED, HOLD_CHANGED, HOLD_NEW } change;
    struct holder holder;
    bool is_tracked; /* the order has told these two */
    int64_t shipped, returned;
    struct hold *next_of_order, *next_of_buyer, *next_of_holder;
};

struct locked_stock {
    struct arena *arena;
    int64_t now;
    LIST(struct stock *) stocks;
    LIST(struct hold *) holds;
    LIST(struct sale *) sales;
    LIST(struct entry *) entries;
    LIST(struct movement) movements;
    GHashTable *stock_by_sku, *holds_by_order, *counted_holds_by_buyer, *holds_by_holder, *entries_by_holder;
};

struct locked_stock *locked_stock_new(struct arena *arena);
struct stock *stock_add_sku(struct locked_stock *locked, Sku *sku);
struct hold *stock_add_hold(struct locked_stock *locked, const struct hold *hold);

/* Each gives NULL if there is none. The last two start the lists that the holds' links continue. */
struct stock *stock_of_sku(const struct locked_stock *locked, const char *sku);
struct hold *hold_of_line(const struct locked_stock *locked, uint64_t order_id, const char *sku);
struct hold *holds_of_order(const struct locked_stock *locked, uint64_t order_id);
struct hold *holds_of_buyer(const struct locked_stock *locked, const char *buyer);

struct sale *stock_add_sale(struct locked_stock *locked, Sale *sale);
struct entry *stock_add_entry(struct locked_stock *locked, struct holder holder, Entry *entry);

struct holder holder_named(int64_t sale_id, const char *name);
/* Its keys are pointers to holders. */
GHashTable *holder_table(struct arena *arena);
/* Each gives NULL if there is none. */
struct sale *sale_with_id(const struct locked_stock *locked, int64_t id);
struct sale *sale_named(const struct locked_stock *locked, const char *name);
struct entry *entry_of_holder(const struct locked_stock *locked, struct holder holder);
struct hold *holds_of_holder(const struct locked_stock *locked, struct holder holder);

/* After any change of its counts. Units that come free make up for a shortfall first. */
void stock_recount(struct stock *stock);
void sku_derive_on_hand(Sku *sku);
/* Between two of a SKU's counts. */
void stock_move_units(struct stock *stock, int64_t *from, int64_t *to, int64_t units);
