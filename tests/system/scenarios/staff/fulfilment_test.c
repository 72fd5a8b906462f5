#include "tests/support/scenario.h"

#define QUICK_COMPLETION "ORDERLY_COMPLETE_AFTER=2s"

static struct call *shipping(struct order order, const char *tracking_number, const char *sku, int quantity) {
    return staff_posts(shop, order,
                       "ship {'carrier': 'DHL', 'tracking_number': '%s', 'lines': [{'sku': '$%s', 'quantity': %d}]}",
                       tracking_number, sku, quantity);
}

static struct call *correcting(struct order order, const char *body) {
    return as_staff(shop, "PATCH /admin/v1/orders/%s %s", order.id, body);
}

SCENARIO(an_order_is_prepared_shipped_and_completed_by_its_buyer) {
    given_stock(shop, "kettle", 2);
    const struct order order = given_paid_order(shop, "ada", "kettle", 2);
    for (int repeat = 0; repeat < 2; repeat++)
        expect_reply(staff_posts(shop, order, "prepare"), 200, "{'status': 'shipping', 'shipments': []}");
    for (int repeat = 0; repeat < 2; repeat++)
        staff_ship(shop, order);
    for (int repeat = 0; repeat < 2; repeat++)
        expect_reply(buyer_posts(shop, order, "complete"), 200,
                     "{'status': 'completed', 'shipments': [{'carrier': 'DHL', 'tracking_number': 'JD0001',"
                     " 'lines': [{'sku': '$kettle', 'quantity': 2}]}]}");
    expect_history(shop, order, "reserving pending_payment paying paid shipping shipped completed");
}

SCENARIO(a_paid_order_can_be_shipped_without_being_prepared) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    staff_ship(shop, order);
    expect_history(shop, order, "reserving pending_payment paying paid shipping shipped");
}

SCENARIO(an_order_is_shipping_until_every_unit_has_left) {
    given_stock(shop, "kettle", 3);
    given_stock(shop, "mug", 1);
    const struct order order = placed(
        ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': 3}, {'sku': '$mug', 'quantity': 1}]}"));
    buyer_pays(shop, order);
    for (int repeat = 0; repeat < 2; repeat++)
        expect_reply(shipping(order, "A", "kettle", 2), 200, "{'status': 'shipping', 'shipments': [{}]}");
    expect_problem(shipping(order, "B", "kettle", 2), 422, "invalid_request");
    expect_problem(shipping(order, "B", "sofa", 1), 422, "invalid_request");
    expect_reply(shipping(order, "B", "mug", 1), 200, "{'status': 'shipping'}");
    expect_problem(buyer_posts(shop, order, "complete"), 409, "illegal_transition");

    staff_ship(shop, order);
    expect_order_like(shop, order, "{'shipments': [{}, {}, {'lines': [{'sku': '$kettle', 'quantity': 1}]}]}");
}

SCENARIO(steps_out_of_turn_are_refused) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_problem(staff_posts(shop, order, "prepare"), 409, "illegal_transition");
    expect_problem(shipping(order, "A", "kettle", 1), 409, "illegal_transition");
    expect_problem(buyer_posts(shop, order, "complete"), 409, "illegal_transition");
    expect_problem(buyer_posts(shop, order, "refund-requests {}"), 409, "illegal_transition");
    expect_problem(refunding(shop, order, "{'reason': 'too soon'}"), 409, "illegal_transition");

    buyer_pays(shop, order);
    expect_problem(buyer_posts(shop, order, "cancel"), 409, "illegal_transition");
    expect_problem(staff_posts(shop, order, "cancel {'reason': 'late', 'force': true}"), 409, "illegal_transition");
    expect_problem(buyer_posts(shop, order, "payments {'provider': 'sandbox'}"), 409, "illegal_transition");
    expect_problem(buyer_posts(shop, order, "complete"), 409, "illegal_transition");
    expect_history(shop, order, "reserving pending_payment paying paid");
}

SCENARIO(staff_correct_an_address_and_a_tracking_number) {
    given_stock(shop, "kettle", 3);
    const struct order order = given_paid_order(shop, "ada", "kettle", 3);
    const int64_t version = number_at(expect_order(shop, order, "paid"), "version");
    const json_t *moved = expect_reply(correcting(order, "{'shipping_address': {'name': 'Ada', 'city': 'Leeds'}}"), 200,
                                       "{'status': 'paid', 'shipping_address': {'city': 'Leeds'}}");
    EXPECT(number_at(moved, "version") > version);

    expect_status(shipping(order, "TYPO", "kettle", 1), 200);
    expect_reply(correcting(order, "{'tracking_number': 'A'}"), 200,
                 "{'shipments': [{'carrier': 'DHL', 'tracking_number': 'A'}], 'shipping_address': {'city': 'Leeds'}}");

    const char *second = text_at(expect_status(shipping(order, "B", "kettle", 1), 200), "shipments.1.id");
    expect_invalid(correcting(order, "{'carrier': 'UPS'}"), "shipment_id");
    expect_reply(correcting(order, text("{'carrier': 'UPS', 'shipment_id': '%s'}", second)), 200,
                 "{'shipments': [{'carrier': 'DHL'}, {'carrier': 'UPS', 'tracking_number': 'B'}]}");
}

SCENARIO(a_shipped_order_completes_by_itself, QUICK_COMPLETION) {
    given_stock(shop, "kettle", 2);
    const struct order waiting = given_paid_order(shop, "bob", "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    const int64_t shipped_at = clock_now();
    staff_ship(shop, order);
    expect_order(shop, order, "completed");
    EXPECT(clock_now() >= shipped_at + SECONDS(2));
    expect_order(shop, waiting, "paid");
}

SCENARIO(a_denied_refund_request_sets_the_completion_timer_again, QUICK_COMPLETION) {
    given_stock(shop, "kettle", 2);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    const struct order later = given_paid_order(shop, "bob", "kettle", 1);
    staff_ship(shop, order);
    expect_status(buyer_posts(shop, order, "refund-requests {}"), 200);
    staff_ship(shop, later);
    expect_order(shop, later, "completed");
    expect_order(shop, order, "refunding");

    expect_status(staff_posts(shop, order, "refund-requests/deny {'reason': 'used'}"), 200);
    expect_history(shop, order, "reserving pending_payment paying paid shipping shipped refunding shipped completed");
}

SCENARIO(units_that_were_refunded_before_they_left_cannot_be_shipped) {
    given_stock(shop, "kettle", 2);
    const struct order order = given_paid_order(shop, "ada", "kettle", 2);
    expect_status(
        refunding(shop, order,
                  "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'restock': true, 'reason': 'one too many'}"),
        201);
    expect_stock(shop, "kettle", .available = 1, .sold = 1);
    expect_invalid(shipping(order, "A", "kettle", 2), "lines");
    expect_reply(shipping(order, "A", "kettle", 1), 200, "{'status': 'shipped'}");
}

SCENARIO(a_unit_that_stayed_behind_for_a_refund_can_follow_when_the_refund_fails) {
    given_stock(shop, "kettle", 2);
    const struct order order = given_paid_order(shop, "ada", "kettle", 2);
    provider_has_faults(shop, "{'down': true}");
    expect_status(refunding(shop, order, "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'reason': 'one too many'}"),
                  201);
    staff_ship(shop, order);
    expect_problem(shipping(order, "B", "kettle", 1), 409, "illegal_transition");

    provider_has_faults(shop, "{'refunds': 'failed'}");
    expect_order_like(shop, order, "{'status': 'shipped', 'refunds': [{'status': 'failed'}]}");
    expect_reply(shipping(order, "B", "kettle", 1), 200, "{'status': 'shipped', 'shipments': [{}, {}]}");
}
