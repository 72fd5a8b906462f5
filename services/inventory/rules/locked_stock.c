#include "services/inventory/rules/locked_stock.h"

#include <string.h>

struct locked_stock *locked_stock_new(struct arena *arena) {
    return ARENA_NEW(arena, struct locked_stock, .arena = arena, .stock_by_sku = arena_table_by_text(arena),
                     .holds_by_order = arena_table_by_id(arena), .counted_holds_by_buyer = arena_table_by_text(arena));
}

struct stock *stock_add_sku(struct locked_stock *locked, Sku *sku) {
    struct stock *stock = ARENA_NEW(locked->arena, struct stock, .sku = sku);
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
