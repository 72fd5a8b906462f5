#include "tests/support/scenario.h"

static struct order given_paid_kettles(int64_t quantity) {
    given_stock(shop, "kettle", quantity);
    return given_paid_order(shop, "ada", "kettle", quantity);
}

static struct call *shipping(struct order order, const char *parcel, int quantity) {
    return staff_posts(shop, order, "ship {'carrier': 'DHL', 'tracking_number': '%s'%s}", parcel,
                       quantity ? text(", 'lines': [{'sku': '$kettle', 'quantity': %d}]", quantity) : "");
}

static struct call *refunding_kettles(struct order order, int quantity, const char *of_line, const char *more) {
    return refunding(shop, order, "{'lines': [{'sku': '$kettle', 'quantity': %d%s}], 'reason': 'asked'%s}", quantity,
                     of_line, more);
}

static struct call *restocking(struct order order, int quantity) {
    return staff_posts(shop, order, "restocks {'lines': [{'sku': '$kettle', 'quantity': %d}]}", quantity);
}

static void refund_bounces(const json_t *refund) {
    expect_status(to_sandbox(shop, "POST /refunds/%s/bounce", text_at(refund, "id")), 200);
}

SCENARIO(after_shipped_units_come_back_the_unsent_one_still_ships) {
    const struct order order = given_paid_kettles(3);
    expect_status(shipping(order, "A", 2), 200);
    expect_status(refunding_kettles(order, 2, "", ""), 201);
    expect_reply(shipping(order, "B", 0), 200,
                 "{'status': 'shipped', 'shipments': [{}, {'lines': [{'quantity': 1}]}],"
                 " 'lines': [{'unsent': 0, 'shipped': 3, 'cancelled': 0, 'returned': 2}]}");
}

SCENARIO(a_cancelled_unit_cannot_ship_but_one_that_may_have_been_a_return_can) {
    const struct order order = given_paid_kettles(4);
    expect_status(shipping(order, "A", 1), 200);
    expect_problem(refunding_kettles(order, 2, ", 'returned': true", ""), 409, "refund_exceeds_payment");
    expect_status(refunding_kettles(order, 1, ", 'returned': false", ", 'restock': true"), 201);
    expect_invalid(shipping(order, "B", 3), "lines");
    expect_status(refunding_kettles(order, 1, "", ""), 201);
    expect_order_like(shop, order, "{'lines': [{'unsent': 1, 'cancelled': 2, 'returned': 0}]}");
    expect_reply(shipping(order, "B", 2), 200,
                 "{'lines': [{'unsent': 0, 'shipped': 3, 'cancelled': 1, 'returned': 1}]}");
}

SCENARIO(units_are_restocked_when_they_arrive_and_only_once) {
    const struct order order = given_paid_kettles(2);
    staff_ship(shop, order);
    expect_problem(restocking(order, 1), 409, "restock_exceeds_refund");
    expect_status(refunding_kettles(order, 1, "", ""), 201);
    expect_order_like(shop, order, "{'refunded_total': 1000}");
    for (int repeat = 0; repeat < 2; repeat++)
        expect_reply(with_key("parcel", restocking(order, 1)), 201, "{'id': '1'}");
    expect_problem(restocking(order, 1), 409, "restock_exceeds_refund");
    expect_stock(shop, "kettle", .available = 1, .sold = 1);
    expect_reply(refunding_kettles(order, 1, "", ""), 201, "{'amount': 1000}");
}

SCENARIO(units_that_were_restocked_before_their_refund_failed_are_still_owed_their_money) {
    const struct order order = given_paid_kettles(2);
    provider_has_faults(shop, "{'down': true}");
    expect_status(refunding_kettles(order, 1, "", ""), 201);
    expect_status(restocking(order, 1), 201);
    provider_has_faults(shop, "{'refunds': 'failed'}");
    expect_like(expect_exception(shop, order), "{'kind': 'refund_failed', 'amount': 1000}");
    provider_recovers(shop);
    expect_invalid(shipping(order, "A", 2), "lines");
    expect_status(refunding_kettles(order, 1, "", ", 'restock': true"), 201);
    expect_order_like(shop, order,
                      "{'refunded_total': 1000, 'lines': [{'unsent': 1, 'cancelled': 1, 'restocked': 1}]}");
}

SCENARIO(an_order_without_goods_has_nothing_to_ship_and_completes, "ORDERLY_COMPLETE_AFTER=300ms") {
    given_stock(shop, "kettle", 1);
    const struct order order = placed(back_end_ordering(
        shop, "{'buyer': '$ada', 'shipping_fee': 500, 'lines': [{'sku': '$kettle', 'quantity': 1}]}"));
    buyer_pays(shop, order);
    expect_status(refunding_kettles(order, 1, "", ""), 201);
    expect_problem(staff_posts(shop, order, "prepare"), 409, "nothing_to_ship");
    expect_problem(shipping(order, "A", 0), 409, "nothing_to_ship");
    expect_order_like(shop, order, "{'status': 'completed', 'shipments': [], 'refundable': 500}");
}

SCENARIO(refunding_the_last_unsent_unit_ends_shipping, "ORDERLY_COMPLETE_AFTER=300ms") {
    const struct order order = given_paid_kettles(10);
    expect_status(shipping(order, "A", 9), 200);
    expect_status(refunding_kettles(order, 1, "", ""), 201);
    expect_history(shop, order, "reserving pending_payment paying paid shipping shipped completed");
    expect_reply(shipping(order, "none", 0), 200, "{'shipments': [{}]}");
}

SCENARIO(the_money_of_a_bounced_refund_can_be_sent_again) {
    const struct order order = given_paid_kettles(1);
    const json_t *refund = expect_status(refunding(shop, order, "{'restock': true, 'reason': 'asked'}"), 201);
    expect_order(shop, order, "refunded");
    refund_bounces(refund);
    expect_order_like(shop, order,
                      "{'status': 'refunding', 'refunded_total': 0, 'refund_owed': 1000, 'lines': [{'unsent': 0}]}");
    expect_reply(refunding(shop, order, "{'restock': true, 'reason': 'again'}"), 201, "{'amount': 1000, 'lines': []}");
    expect_order_like(shop, order, "{'status': 'refunded', 'refunded_total': 1000, 'lines': [{'restocked': 1}]}");
}

SCENARIO(a_bounce_that_was_settled_by_hand_is_not_sent_again) {
    const struct order order = given_paid_kettles(1);
    const json_t *refund = expect_status(refunding(shop, order, "{'reason': 'asked'}"), 201);
    expect_order(shop, order, "refunded");
    refund_bounces(refund);
    expect_status(as_staff(shop, "POST /admin/v1/exceptions/%s/resolve {'reason': 'by bank transfer'}",
                           text_at(expect_exception(shop, order), "id")),
                  200);
    expect_history(shop, order, "reserving pending_payment paying paid refunding refunded refunding refunded");
    expect_problem(refunding(shop, order, "{'reason': 'again'}"), 409, "refund_exceeds_payment");
}

SCENARIO(operators_hear_when_an_approved_request_fails_at_the_provider) {
    const struct order order = given_paid_kettles(1);
    expect_status(buyer_posts(shop, order, "refund-requests {'reason': 'dented'}"), 200);
    provider_has_faults(shop, "{'refunds': 'failed'}");
    expect_status(refunding(shop, order, "{'reason': 'approved'}"), 201);
    const json_t *entry = expect_exception(shop, order);
    expect_like(entry, "{'kind': 'refund_failed'}");
    EXPECT(strstr(text_at(entry, "detail"), "Reason: "));
    expect_order(shop, order, "paid");
}

SCENARIO(staff_see_the_amount_first_and_are_told_if_it_has_changed) {
    const struct order order = given_paid_kettles(2);
    expect_reply(staff_posts(shop, order, "refunds/preview {'lines': [{'sku': '$kettle', 'quantity': 2}]}"), 200,
                 "{'amount': 2000, 'goods': 2000, 'lines': [{'cancelled': 2, 'returned': 0}]}");
    expect_order_like(shop, order, "{'refunds': [], 'lines': [{'unsent': 2}]}");
    expect_status(refunding(shop, order, "{'amount': 300, 'reason': 'goodwill'}"), 201);
    expect_reply(refunding_kettles(order, 2, "", ", 'expected_amount': 2000"), 409,
                 "{'code': 'amount_changed', 'amount': 1700}");
    expect_reply(refunding_kettles(order, 2, "", ", 'expected_amount': 1700"), 201, "{'amount': 1700}");
}

SCENARIO(a_request_for_some_units_holds_up_only_those) {
    const struct order order = given_paid_kettles(3);
    expect_problem(buyer_posts(shop, order, "refund-requests {'lines': [{'sku': '$kettle', 'quantity': 4}]}"), 409,
                   "refund_exceeds_payment");
    expect_reply(buyer_posts(shop, order,
                             "refund-requests {'reason': 'too many', 'lines': [{'sku': '$kettle', 'quantity': 1}]}"),
                 200, "{'status': 'paid', 'refund_request': {'lines': [{'quantity': 1}]}}");
    expect_invalid(shipping(order, "A", 3), "lines");
    expect_reply(shipping(order, "A", 0), 200, "{'status': 'shipping', 'lines': [{'shipped': 2, 'unsent': 1}]}");
    expect_problem(shipping(order, "B", 0), 409, "illegal_transition");
    expect_reply(staff_posts(shop, order, "refund-requests/deny {'reason': 'made to order'}"), 200,
                 "{'denied_refund_request': {'reason': 'too many', 'denial_reason': 'made to order'}}");
    expect_reply(shipping(order, "B", 0), 200, "{'status': 'shipped'}");
}
