#include "common/domain/limits.h"
#include "common/domain/money.h"
#include "services/inventory/rules/stock.h"
#include "tests/support/unit.h"

#define NEW(Type, ...) PB_NEW(test_arena, Type, __VA_ARGS__)
#define expect_refusal(outcome, name) ck_assert_int_eq(refusal_of(outcome), PROBLEM__CODE__##name)

static struct locked_stock *locked;

static Sku *given_kettles(int64_t available) {
    Sku *sku = NEW(Sku, .sku = "kettle", .price = 1000, .currency = "USD", .available = available);
    locked = locked_stock_new(test_arena);
    stock_add_sku(locked, sku);
    return sku;
}

static HoldStock *request_for(uint64_t order_id, int64_t quantity) {
    HoldStock *request = NEW(HoldStock, .order_id = order_id, .buyer = "ada");
    PB_ADD(test_arena, request, lines, NEW(Line, .sku = "kettle", .quantity = quantity));
    return request;
}

static struct hold_outcome hold(uint64_t order_id, int64_t quantity) {
    return stock_hold(locked, request_for(order_id, quantity));
}

static Problem__Code refusal_of(struct hold_outcome outcome) {
    ck_assert(!outcome.held != !outcome.refusal);
    return outcome.refusal ? outcome.refusal->code : PROBLEM__CODE__NONE;
}

static bool settle(uint64_t order_id, bool sold, int64_t quantity, int64_t restocked) {
    SettleStock *settlement = NEW(SettleStock, .order_id = order_id, .buyer = "ada", .sold = sold);
    PB_ADD(test_arena, settlement, lines, NEW(Line, .sku = "kettle", .quantity = quantity, .restocked = restocked));
    return stock_settle(locked, settlement);
}

static const char *counts(const Sku *sku) {
    return arena_printf(test_arena, "%d available, %d reserved, %d sold", (int)sku->available, (int)sku->reserved,
                        (int)sku->sold);
}

UNIT(a_release_that_overtakes_its_hold_leaves_a_tombstone) {
    const Sku *sku = given_kettles(5);
    ck_assert(settle(1, false, 2, 0));
    const struct hold_outcome late = hold(1, 2);
    ck_assert(!late.held && !late.refusal);
    ck_assert_str_eq(counts(sku), "5 available, 0 reserved, 0 sold");
}
END_TEST

UNIT(a_restock_that_overtakes_its_sale_implies_it_and_older_totals_change_nothing) {
    const Sku *sku = given_kettles(5);
    hold(1, 3);
    ck_assert(settle(1, true, 3, 2) && settle(1, true, 3, 0) && settle(1, true, 3, 1) && settle(1, true, 3, 2));
    ck_assert_str_eq(counts(sku), "4 available, 0 reserved, 1 sold");
}
END_TEST

UNIT(a_settlement_that_contradicts_the_holds_changes_nothing) {
    const Sku *sku = given_kettles(5);
    for (uint64_t order_id = 1; order_id <= 3; order_id++)
        hold(order_id, 1);
    ck_assert(settle(1, true, 1, 0) && settle(2, false, 1, 0));
    ck_assert_msg(!settle(1, false, 1, 0), "released what was sold");
    ck_assert_msg(!settle(2, true, 1, 0), "sold what was released");
    ck_assert_msg(!settle(3, true, 2, 0), "sold more than was held");
    ck_assert_msg(!settle(4, true, 1, 0), "sold what was never held");
    ck_assert_str_eq(counts(sku), "3 available, 1 reserved, 1 sold");
}
END_TEST

UNIT(a_sale_includes_its_first_millisecond_and_not_its_end) {
    Sku *sku = given_kettles(5);
    sku->sale_starts_at = 100;
    sku->sale_ends_at = 200;
    const int64_t times[] = {99, 100, 199, 200};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        locked->now = times[i];
        ck_assert_int_eq(refusal_of(hold(i + 1, 1)),
                         i == 1 || i == 2 ? PROBLEM__CODE__NONE : PROBLEM__CODE__NOT_ON_SALE);
    }
}
END_TEST

UNIT(a_buyer_hears_of_the_most_lasting_obstacle_first) {
    Sku *sku = given_kettles(0);
    expect_refusal(hold(1, 2), SOLD_OUT);
    sku->limit_per_buyer = 1;
    expect_refusal(hold(1, 2), LIMIT_EXCEEDED);
    sku->paused = true;
    expect_refusal(hold(1, 2), NOT_ON_SALE);
    HoldStock *request = request_for(1, 2);
    PB_ADD(test_arena, request, lines, NEW(Line, .sku = "mug", .quantity = 1));
    expect_refusal(stock_hold(locked, request), UNKNOWN_SKU);
    stock_add_sku(locked, NEW(Sku, .sku = "mug", .currency = "JPY"));
    expect_refusal(stock_hold(locked, request), MIXED_CURRENCY);
}
END_TEST

UNIT(an_allowance_returns_within_the_batch_that_releases_or_restocks) {
    given_kettles(9)->limit_per_buyer = 2;
    expect_refusal(hold(1, 2), NONE);
    expect_refusal(hold(2, 1), LIMIT_EXCEEDED);
    ck_assert(settle(1, false, 2, 0));
    expect_refusal(hold(3, 2), NONE);
    ck_assert(settle(3, true, 2, 1));
    expect_refusal(hold(4, 2), LIMIT_EXCEEDED);
    expect_refusal(hold(5, 1), NONE);
}
END_TEST

UNIT(a_subtotal_past_the_largest_amount_holds_nothing) {
    Sku *sku = given_kettles(MAX_QUANTITY);
    sku->price = MONEY_MAX;
    expect_refusal(hold(1, 2), INVALID_REQUEST);
    expect_refusal(hold(2, MAX_QUANTITY), INVALID_REQUEST);
    ck_assert_int_eq(sku->reserved, 0);
    expect_refusal(hold(3, 1), NONE);
}
END_TEST

UNIT(an_adjustment_stays_between_the_held_units_and_the_largest_stock) {
    const Sku *sku = given_kettles(3);
    struct stock *stock = stock_of_sku(locked, "kettle");
    hold(1, 1);
    ck_assert(stock_adjust(test_arena, stock, -3) && stock_adjust(test_arena, stock, INT64_MIN));
    ck_assert(stock_adjust(test_arena, stock, MAX_STOCK - 2) && stock_adjust(test_arena, stock, INT64_MAX));
    ck_assert(!stock_adjust(test_arena, stock, -2) && !stock_adjust(test_arena, stock, MAX_STOCK - 1));
    ck_assert_int_eq(stock_total(sku), MAX_STOCK);
}
END_TEST
