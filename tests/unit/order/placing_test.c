#include "common/domain/money.h"
#include "tests/unit/order/orders.h"

static Order *held_with(const PlaceOrder *request, const StockHeld *held) {
    Order *order = reserving_order(request);
    ck_assert(order_stock_held(decision_at(order, NOW), held));
    return order;
}

static void expect_undecided(struct request_outcome outcome) {
    ck_assert(!outcome.order && !outcome.refusal);
}

UNIT(a_hold_counts_until_the_millisecond_before_the_deadline) {
    Order *in_time = reserving_order(NEW(PlaceOrder)), *late = reserving_order(NEW(PlaceOrder));
    ck_assert(order_stock_held(decision_at(in_time, DEADLINE - 1), kettles_held(1000)));
    ck_assert_ptr_eq(order_answer_request(test_arena, in_time, DEADLINE, DEADLINE).order, in_time);

    struct decision *decision = decision_at(late, DEADLINE);
    ck_assert(order_stock_held(decision, kettles_held(1000)));
    expect_status(late, REJECTED);
    expect_problem(order_answer_request(test_arena, late, DEADLINE, DEADLINE).refusal, REQUEST_EXPIRED);
    ck_assert(!SENT(decision, SettleStock)->sold);
}
END_TEST

UNIT(a_request_that_was_turned_away_gets_only_the_order_that_its_key_had_by_then) {
    Order *order = reserving_order(NEW(PlaceOrder));
    const int64_t later = NOW + SECONDS(5);
    expect_undecided(order_answer_turned_away(test_arena, order, NOW, DEADLINE, later));
    ck_assert(order_stock_held(decision_at(order, later), kettles_held(1000)));
    ck_assert_ptr_eq(order_answer_turned_away(test_arena, order, NOW, DEADLINE, later).order, order);

    expect_problem(order_answer_turned_away(test_arena, order, NOW - 1, DEADLINE, later).refusal, REQUEST_EXPIRED);
    expect_undecided(order_answer_turned_away(test_arena, NULL, NOW, DEADLINE, NOW + SECONDS(1) - 1));
    expect_problem(order_answer_turned_away(test_arena, NULL, NOW, DEADLINE, NOW + SECONDS(1)).refusal,
                   REQUEST_EXPIRED);
    expect_problem(order_answer_turned_away(test_arena, NULL, DEADLINE, DEADLINE, DEADLINE).refusal, REQUEST_EXPIRED);
}
END_TEST

UNIT(a_refusal_forgets_the_address_and_releases_a_hold_that_still_comes) {
    Order *order =
        reserving_order(NEW(PlaceOrder, .note = "ring twice", .shipping_address = NEW(Address, .city = "Oslo")));
    order_stock_refused(decision_at(order, NOW), PROBLEM(test_arena, SOLD_OUT, "Gone."));
    ck_assert(!order->shipping_address && !*order->note);

    struct decision *decision = decision_at(order, NOW);
    ck_assert(order_stock_held(decision, kettles_held(1000)));
    expect_status(order, REJECTED);
    ck_assert(!SENT(decision, SettleStock)->sold);
}
END_TEST

UNIT(a_total_may_be_the_largest_amount_and_no_more) {
    ck_assert_int_eq(held_with(NEW(PlaceOrder, .tax = MONEY_MAX - 3), kettles_held(1))->total, MONEY_MAX);
    ck_assert_str_eq(held_with(NEW(PlaceOrder, .tax = MONEY_MAX - 2), kettles_held(1))->reservation->refusal->field,
                     "tax");
    ck_assert_str_eq(
        held_with(NEW(PlaceOrder, .shipping_fee = MONEY_MAX), kettles_held(1))->reservation->refusal->field,
        "shipping_fee");
}
END_TEST

UNIT(a_changed_price_is_told_as_a_total_with_discount_fee_and_tax) {
    const PlaceOrder *request = NEW(PlaceOrder, .expectation_case = PLACE_ORDER__EXPECTATION_EXPECTED_TOTAL,
                                    .expected_total = 2923, .discount = 100, .shipping_fee = 20, .tax = 3);
    Order *order = reserving_order(request);
    ck_assert_int_eq(order_hold_request(test_arena, order, request)->expected_subtotal, 3000);
    order_stock_refused(decision_at(order, NOW), NEW(Problem, .code = PROBLEM__CODE__PRICE_CHANGED, .total = 3600));
    ck_assert_int_eq(order->reservation->refusal->total, 3523);
}
END_TEST

UNIT(a_sku_lengthens_the_pay_window_only_if_no_line_uses_the_default) {
    StockHeld *held = kettles_held(1000);
    held->pay_window = HOURS(1);
    ck_assert_int_eq(held_with(NEW(PlaceOrder), held)->expires_at, NOW + HOURS(1));
    held->uses_default_window = true;
    ck_assert_int_eq(held_with(NEW(PlaceOrder), held)->expires_at, NOW + PAY_WINDOW);
}
END_TEST

UNIT(an_impossible_hold_changes_nothing) {
    struct decision *decision = decision_at(reserving_order(NEW(PlaceOrder)), NOW);
    ck_assert(!order_stock_held(decision, NEW(StockHeld)));
    ck_assert(!order_stock_held(decision, kettles_held(-1)));
    ck_assert(!order_stock_held(decision, kettles_held(MONEY_MAX)));
    ck_assert(!decision->changed && !decision->messages.count);
}
END_TEST
