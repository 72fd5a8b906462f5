#include "services/inventory/rules/locked_stock.h"

#include <string.h>

struct locked_stock *locked_stock_new(struct arena *arena) {
    return ARENA_NEW(arena, struct locked_stock, .arena = arena, .stock_by_sku = arena_table_by_text(arena),
                     .holds_by_order = arena_table_by_id(arena), .counted_holds_by_buyer = arena_table_by_text(arena),
                     .holds_by_holder = holder_table(arena), .entries_by_holder = holder_table(arena));
}

struct stock *stock_add_sku(struct locked_stock *locked, Sku *sku) {
    struct stock *stock = ARENA_NEW(locked->arena, struct stock, .sku = sku, .was_available = sku->available > 0,
                                    .is_short = sku->shortfall > 0);
    LIST_ADD(locked->arena, locked->stocks, stock);
    g_hash_table_insert(locked->stock_by_sku, (char *)sku->sku, stock);
    return stock;
}

struct hold *stock_add_hold(struct locked_stock *locked, const struct hold *hold) {
    struct hold *added = arena_copy(locked->arena, hold, sizeof *hold);
    LIST_ADD(locked->arena, locked->holds, added);
    added->next_of_order = holds_of_order(locked, added->order_id);
    g_hash_table_insert(locked->holds_by_order, ID_KEY(added->order_id), added);
    if (added->counted) {
        added->next_of_buyer = holds_of_buyer(locked, added->buyer);
        g_hash_table_insert(locked->counted_holds_by_buyer, (char *)added->buyer, added);
    }
    if (added->holder.sale_id) {
        added->next_of_holder = holds_of_holder(locked, added->holder);
        g_hash_table_replace(locked->holds_by_holder, arena_copy(locked->arena, &added->holder, sizeof added->holder),
                             added);
    }
    return added;
}

struct stock *stock_of_sku(const struct locked_stock *locked, const char *sku) {
    return g_hash_table_lookup(locked->stock_by_sku, sku);
}

struct hold *hold_of_line(const struct locked_stock *locked, uint64_t order_id, const char *sku) {
    struct hold *hold = holds_of_order(locked, order_id);
    while (hold && strcmp(hold->sku, sku) != 0)
        hold = hold->next_of_order;
    return hold;
}

struct hold *holds_of_order(const struct locked_stock *locked, uint64_t order_id) {
    return g_hash_table_lookup(locked->holds_by_order, ID_KEY(order_id));
}

struct hold *holds_of_buyer(const struct locked_stock *locked, const char *buyer) {
    return g_hash_table_lookup(locked->counted_holds_by_buyer, buyer);
}

struct sale *stock_add_sale(struct locked_stock *locked, Sale *sale) {
    struct sale *added = ARENA_NEW(locked->arena, struct sale, sale);
    LIST_ADD(locked->arena, locked->sales, added);
    return added;
}

struct entry *stock_add_entry(struct locked_stock *locked, struct holder holder, Entry *entry) {
    struct entry *added = ARENA_NEW(locked->arena, struct entry, holder, entry, sale_with_id(locked, holder.sale_id),
                                    .stored_status = entry->status);
    LIST_ADD(locked->arena, locked->entries, added);
    g_hash_table_insert(locked->entries_by_holder, &added->holder, added);
    return added;
}

struct holder holder_named(int64_t sale_id, const char *name) {
    struct holder holder = {sale_id};
    memcpy(holder.digest, digest_of(name, strlen(name)).data, sizeof holder.digest);
    return holder;
}

static guint hash_holder(const void *holder) {
    guint hash = 0;
    memcpy(&hash, ((const struct holder *)holder)->digest, sizeof hash);
    return hash;
}

static gboolean is_same_holder(const void *first, const void *second) {
    return memcmp(first, second, sizeof(struct holder)) == 0;
}

GHashTable *holder_table(struct arena *arena) {
    return arena_table(arena, hash_holder, is_same_holder);
}

struct sale *sale_with_id(const struct locked_stock *locked, int64_t id) {
    EACH (sale, locked->sales)
        if ((*sale)->sale->id == id)
            return *sale;
    return NULL;
}

struct sale *sale_named(const struct locked_stock *locked, const char *name) {
    EACH (sale, locked->sales)
        if (!(*sale)->sale->is_deleted && strcmp((*sale)->sale->sale, name) == 0)
            return *sale;
    return NULL;
}

struct entry *entry_of_holder(const struct locked_stock *locked, struct holder holder) {
    return g_hash_table_lookup(locked->entries_by_holder, &holder);
}

struct hold *holds_of_holder(const struct locked_stock *locked, struct holder holder) {
    return g_hash_table_lookup(locked->holds_by_holder, &holder);
}

void sku_derive_on_hand(Sku *sku) {
    sku->count_case = sku->tracked >= sku->sold ? SKU__COUNT_ON_HAND : SKU__COUNT__NOT_SET;
    sku->on_hand = sku->count_case ? sku->available + sku->reserved + sku->sold - sku->gone - sku->shortfall : 0;
}

void stock_recount(struct stock *stock) {
    Sku *sku = stock->sku;
    if (stock->is_short) {
        const int64_t spare = sku->available - sku->shortfall;
        sku->available = MAX(spare, 0);
        sku->shortfall = MAX(-spare, 0);
    }
    sku_derive_on_hand(sku);
    stock->changed = true;
}

void stock_move_units(struct stock *stock, int64_t *from, int64_t *to, int64_t units) {
    *from -= units;
    *to += units;
    stock_recount(stock);
}
