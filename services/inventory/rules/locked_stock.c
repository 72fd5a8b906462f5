#include "services/inventory/shelf.h"

#include <string.h>

struct shelf *shelf_new(struct arena *arena) {
    return ARENA_NEW(arena, struct shelf, .arena = arena, .stock_by_sku = arena_table_by_text(arena),
                     .holds_by_order = arena_table_by_id(arena), .counted_holds_by_buyer = arena_table_by_text(arena));
}

struct stock *shelf_add_stock(struct shelf *shelf, Sku *sku) {
    struct stock *stock = ARENA_NEW(shelf->arena, struct stock, .sku = sku);
    LIST_ADD(shelf->arena, shelf->stocks, stock);
    g_hash_table_insert(shelf->stock_by_sku, (char *)sku->sku, stock);
    return stock;
}

struct hold *shelf_add_hold(struct shelf *shelf, const struct hold *hold) {
    struct hold *added = arena_copy(shelf->arena, hold, sizeof *hold);
    LIST_ADD(shelf->arena, shelf->holds, added);
    added->next_of_order = shelf_holds_of_order(shelf, added->order_id);
    g_hash_table_insert(shelf->holds_by_order, ID_KEY(added->order_id), added);
    if (added->counted) {
        added->next_of_buyer = shelf_holds_of_buyer(shelf, added->buyer);
        g_hash_table_insert(shelf->counted_holds_by_buyer, (char *)added->buyer, added);
    }
    return added;
}

struct stock *shelf_stock(const struct shelf *shelf, const char *sku) {
    return g_hash_table_lookup(shelf->stock_by_sku, sku);
}

struct hold *shelf_hold(const struct shelf *shelf, uint64_t order_id, const char *sku) {
    struct hold *hold = shelf_holds_of_order(shelf, order_id);
    while (hold && strcmp(hold->sku, sku) != 0)
        hold = hold->next_of_order;
    return hold;
}

struct hold *shelf_holds_of_order(const struct shelf *shelf, uint64_t order_id) {
    return g_hash_table_lookup(shelf->holds_by_order, ID_KEY(order_id));
}

struct hold *shelf_holds_of_buyer(const struct shelf *shelf, const char *buyer) {
    return g_hash_table_lookup(shelf->counted_holds_by_buyer, buyer);
}
