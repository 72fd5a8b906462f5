#include "tests/simulation/world.h"

static struct locked_stock *load(struct arena *arena) {
    struct locked_stock *locked = locked_stock_new(arena);
    locked->now = world.now;
    for (size_t i = 0; i < SKU_COUNT; i++)
        stock_add_sku(locked, arena_copy(arena, &world.skus[i], sizeof(Sku)));
    EACH (hold, world.holds)
        stock_add_hold(locked, hold)->change = HOLD_UNCHANGED;
    return locked;
}

static void save(const struct locked_stock *locked) {
    for (size_t i = 0; i < SKU_COUNT; i++)
        if (locked->stocks.at[i]->changed)
            world.skus[i] = *locked->stocks.at[i]->sku;
    for (size_t i = 0; i < locked->holds.count; i++) {
        const struct hold *hold = locked->holds.at[i];
        if (hold->change == HOLD_NEW)
            ADD(world.holds, *hold);
        else if (hold->change == HOLD_CHANGED)
            world.holds.at[i] = *hold;
    }
}

void stock_receive(void *subject) {
    const Item *item = subject;
    SCOPED(arena) arena = {0};
    struct locked_stock *locked = load(&arena);
    if (item->kind_case == ITEM__KIND_SETTLE_STOCK) {
        REQUIRE(stock_settle(locked, item->settle_stock), "an honest settlement would become a dead letter");
    } else {
        const struct hold_outcome outcome = stock_hold(locked, item->hold_stock);
        if (outcome.held)
            post(outcome.held);
        if (outcome.refusal)
            post(NEW(StockRefused, .order_id = item->hold_stock->order_id, .problem = outcome.refusal));
    }
    save(locked);
}

void stock_change(size_t sku, int64_t delta) {
    SCOPED(arena) arena = {0};
    struct locked_stock *locked = load(&arena);
    if (!stock_adjust(&arena, locked->stocks.at[sku], delta))
        world.stocked[sku] += delta;
    save(locked);
}
