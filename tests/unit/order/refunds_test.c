#include "tests/unit/order/orders.h"

static Problem *try_refund(Order *order, const IssueRefund *request) {
    return order_issue_refund(decision_at(order, NOW), request, &(Refund *){NULL});
}

static Problem *ship_the_rest(Order *order, const char *tracking_number) {
    return order_ship(decision_at(order, NOW), NEW(ShipOrder, .carrier = "post", .tracking_number = tracking_number));
}

UNIT(three_units_that_cost_a_hundred_come_back_as_33_33_and_34) {
    Order *order = reserving_order(NEW(PlaceOrder, .discount = 2900, .shipping_fee = 5));
    ck_assert(order_stock_held(decision_at(order, NOW), kettles_held(1000)));
    order_start_payment(decision_at(order, NOW), NEW(StartPayment, .provider = "card"), &(Payment *){NULL});
    charged(order, "first", 105);
    ck_assert_int_eq(issued(order, refund_of_kettles(1))->amount, 33);
    ck_assert_int_eq(issued(order, refund_of_kettles(1))->amount, 33);
    ck_assert_int_eq(issued(order, refund_of_kettles(1))->amount, 34);
    expect_status(order, PAID); /* the fee is still ours */
    expect_problem(try_refund(order, refund_of_amount(6)), REFUND_EXCEEDS_PAYMENT);
    issued(order, refund_of_amount(5));
    expect_status(order, REFUNDING);
}
END_TEST

UNIT(a_key_gives_its_refund_again_and_refuses_another_request) {
    Order *order = paid_order();
    IssueRefund *request = refund_of_amount(3000);
    const Refund *first = issued(order, request);
    ck_assert_ptr_eq(issued(order, request), first);
    request->fingerprint++;
    expect_problem(try_refund(order, request), IDEMPOTENCY_KEY_REUSED);
}
END_TEST

UNIT(a_refund_of_nothing_and_a_restock_of_unnamed_units_are_refused) {
    Order *order = paid_order();
    ck_assert_str_eq(try_refund(order, refund_of_amount(0))->field, "amount");
    IssueRefund *part = refund_of_amount(1000);
    part->restock = true;
    ck_assert_str_eq(try_refund(order, part)->field, "lines");
    ck_assert_uint_eq(order->n_refunds, 0);
}
END_TEST

UNIT(a_bounce_that_overtakes_its_success_restocks_once_and_frees_only_the_money) {
    Order *order = paid_order();
    const Refund *refund = issued(order, refund_of_kettles(2));
    ck_assert_int_eq(
        SENT(refund_reported(order, refund, REFUND_REPORT__STATE__BOUNCED), SettleStock)->lines[0]->restocked, 2);
    ck_assert(!refund_reported(order, refund, REFUND_REPORT__STATE__SUCCEEDED)->changed);
    ck_assert_int_eq(order->refunded_total, 0);
    expect_problem(try_refund(order, refund_of_kettles(2)), REFUND_EXCEEDS_PAYMENT);
    ck_assert_int_eq(issued(order, refund_of_amount(2000))->n_lines, 0);
    ck_assert_int_eq(order->refund_owed, 0);
}
END_TEST

UNIT(a_success_after_a_failure_is_set_aside) {
    Order *order = paid_order();
    const Refund *refund = issued(order, refund_of_amount(1));
    refund_reported(order, refund, REFUND_REPORT__STATE__FAILED);
    ck_assert(!order_refund_reported(
        decision_at(order, NOW), NEW(RefundReport, .refund_id = refund->id, .state = REFUND_REPORT__STATE__SUCCEEDED)));
    ck_assert_int_eq(order->refunded_total, 0);
}
END_TEST

UNIT(an_order_is_refunded_only_when_its_last_pending_refund_succeeds) {
    Order *order = paid_order();
    const Refund *first = issued(order, refund_of_amount(1000)), *rest = issued(order, refund_of_amount(2000));
    refund_reported(order, rest, REFUND_REPORT__STATE__SUCCEEDED);
    expect_status(order, REFUNDING);
    refund_reported(order, first, REFUND_REPORT__STATE__FAILED);
    expect_status(order, PAID);
    refund_reported(order, issued(order, refund_of_amount(1000)), REFUND_REPORT__STATE__SUCCEEDED);
    expect_status(order, REFUNDED);
}
END_TEST

UNIT(refunding_the_last_unit_ends_shipping_and_a_closing_call_adds_nothing) {
    Order *order = paid_order();
    ShipOrder *first = NEW(ShipOrder, .carrier = "post", .tracking_number = "A");
    PB_ADD(test_arena, first, lines, NEW(Units, .sku = "kettle", .quantity = 2));
    expect_problem(order_ship(decision_at(order, NOW), first), NONE);
    refund_reported(order, issued(order, refund_of_kettles(1)), REFUND_REPORT__STATE__SUCCEEDED);
    expect_status(order, SHIPPED);
    for (int repeat = 0; repeat < 2; repeat++)
        expect_problem(ship_the_rest(order, "B"), NONE);
    expect_status(order, SHIPPED);
    ck_assert_uint_eq(order->n_shipments, 1);
}
END_TEST

UNIT(an_order_stops_taking_refunds_before_it_outgrows_a_message) {
    Order *order = paid_order();
    const char *reason = arena_defer(test_arena, g_free, g_strnfill(2000, 'x'));
    Problem *problem = NULL;
    while (!problem) {
        IssueRefund *request = refund_of_amount(1);
        request->reason = reason;
        problem = try_refund(order, request);
    }
    expect_problem(problem, TOO_LARGE);
    ck_assert_uint_lt(order__get_packed_size(order), 512 * 1024);
}
END_TEST

/* Three kettles with 570 of tax, as 1.0.0 stored them: two shipped, and then some were refunded. */
static Order *stored_by_first_release(int64_t refunded, Refund__Status status) {
    Order *order =
        NEW(Order, .status = ORDER__STATUS__SHIPPING, .accepted_at = NOW, .paid_at = NOW, .subtotal = 3000, .tax = 570,
            .total = 3570, .placed_by = ORDER__PLACER__STAFF, .shipping_address = NEW(Address, .country = "DE"));
    Shipment *parcel = NEW(Shipment, .shipped_at = NOW);
    Refund *refund = NEW(Refund, .id = "R", .status = status, .amount = refunded * 1000, .created_at = NOW + 1);
    PB_ADD(test_arena, parcel, lines, NEW(Units, .sku = "kettle", .quantity = 2));
    PB_ADD(test_arena, refund, lines, NEW(Units, .sku = "kettle", .quantity = refunded, .share = refund->amount));
    PB_ADD(test_arena, order, lines, NEW(Line, .sku = "kettle", .unit_price = 1000, .quantity = 3));
    PB_ADD(test_arena, order, payments, NEW(Payment, .pays_order = true));
    PB_ADD(test_arena, order, shipments, parcel);
    PB_ADD(test_arena, order, refunds, refund);
    order_bring_up_to_date(test_arena, order);
    return order;
}

UNIT(an_order_of_the_first_release_gets_its_counts_from_its_parcels_and_refunds) {
    const Line *line = stored_by_first_release(1, REFUND__STATUS__SUCCEEDED)->lines[0];
    ck_assert(line->shipped == 2 && line->cancelled == 1 && line->returned == 0 && line->unsent == 0);
    Order *order = stored_by_first_release(2, REFUND__STATUS__SUCCEEDED);
    line = order->lines[0];
    ck_assert(line->shipped == 2 && line->cancelled == 0 && line->returned == 2 && line->unsent == 1);
    ck_assert(line->total == 3570 && order->tax == 570 && order->fixed_shipping_address[0] == ADDRESS__PART__COUNTRY);
    ck_assert_int_eq(issued(order, refund_of_kettles(1))->amount, 1190);
}
END_TEST

UNIT(a_bounce_that_the_first_release_stored_is_not_sent_again) {
    Order *order = stored_by_first_release(2, REFUND__STATUS__BOUNCED);
    refund_reported(order, order->refunds[0], REFUND_REPORT__STATE__BOUNCED);
    ck_assert(order->refundable == 1570 && order->refund_owed == 0);
}
END_TEST
