#include "tests/unit/property/world.h"

static struct shelf *load(struct arena *arena) {
    struct shelf *shelf = shelf_new(arena);
    shelf->now = world.now;
    for (size_t i = 0; i < SKU_COUNT; i++)
        shelf_add_stock(shelf, arena_copy(arena, &world.skus[i], sizeof(Sku)));
    EACH (hold, world.holds)
        shelf_add_hold(shelf, hold)->change = HOLD_UNCHANGED;
    return shelf;
}

static void save(const struct shelf *shelf) {
    for (size_t i = 0; i < SKU_COUNT; i++)
        if (shelf->stocks.at[i]->changed)
            world.skus[i] = *shelf->stocks.at[i]->sku;
    for (size_t i = 0; i < shelf->holds.count; i++) {
        const struct hold *hold = shelf->holds.at[i];
        if (hold->change == HOLD_NEW)
            ADD(world.holds, *hold);
        else if (hold->change == HOLD_CHANGED)
            world.holds.at[i] = *hold;
    }
}

void stock_receive(void *subject) {
    const Item *item = subject;
    SCOPED(arena) arena = {0};
    struct shelf *shelf = load(&arena);
    if (item->kind_case == ITEM__KIND_SETTLE_STOCK) {
        REQUIRE(stock_settle(shelf, item->settle_stock), "an honest settlement would become a dead letter");
    } else {
        const struct hold_outcome outcome = stock_hold(shelf, item->hold_stock);
        if (outcome.held)
            post(outcome.held);
        if (outcome.refusal)
            post(NEW(StockRefused, .order_id = item->hold_stock->order_id, .problem = outcome.refusal));
    }
    save(shelf);
}

void stock_change(size_t sku, int64_t delta) {
    SCOPED(arena) arena = {0};
    struct shelf *shelf = load(&arena);
    if (!stock_adjust(&arena, shelf->stocks.at[sku], delta))
        world.stocked[sku] += delta;
    save(shelf);
}
