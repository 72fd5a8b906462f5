#include "tests/support/scenario.h"

static struct order given_paid_kettles(int64_t quantity) {
    given_stock(shop, "kettle", quantity);
    return given_paid_order(shop, "ada", "kettle", quantity);
}

static struct call *refunding_line(struct order order, const char *sku, int quantity, const char *more) {
    return refunding(shop, order, "{'lines': [{'sku': '$%s', 'quantity': %d}], 'reason': 'returned'%s}", sku, quantity,
                     more);
}

SCENARIO(a_full_refund_returns_the_money_and_leaves_the_stock_sold) {
    const struct order order = given_paid_kettles(2);
    const json_t *refund = expect_reply(refunding(shop, order, "{'reason': 'lost in the post'}"), 201,
                                        "{'amount': 2000, 'status': 'pending', 'reason': 'lost in the post'}");
    expect_order_like(shop, order,
                      "{'status': 'refunded', 'refunded_total': 2000, 'payments': [{'id': '%s'}],"
                      " 'refunds': [{'id': '%s', 'status': 'succeeded'}]}",
                      text_at(refund, "payment_id"), text_at(refund, "id"));
    expect_history(shop, order, "reserving pending_payment paying paid refunding refunded");
    expect_money(shop, order, 2000, 2000);
    expect_stock(shop, "kettle", .sold = 2);
    expect_status(refunding(shop, order, "{'amount': 1, 'reason': 'once more'}"), 409);
}

SCENARIO(a_partial_refund_leaves_the_status_and_the_rest_can_follow) {
    const struct order order = given_paid_kettles(1);
    staff_ship(shop, order);
    expect_reply(refunding(shop, order, "{'amount': 300, 'reason': 'dented'}"), 201, "{'amount': 300}");
    expect_order_like(shop, order, "{'status': 'shipped', 'refunded_total': 300}");
    expect_problem(refunding(shop, order, "{'amount': 701, 'reason': 'leaks'}"), 409, "refund_exceeds_payment");
    expect_invalid(refunding(shop, order, "{'amount': -1, 'reason': 'leaks'}"), "amount");

    expect_reply(refunding(shop, order, "{'reason': 'leaks'}"), 201, "{'amount': 700}");
    expect_history(shop, order, "reserving pending_payment paying paid shipping shipped refunding refunded");
    expect_money(shop, order, 1000, 1000);
}

SCENARIO(line_refunds_of_a_discounted_order_add_up_to_what_the_goods_cost) {
    given_sku(shop, "kettle", 3, "{'price': 333}");
    given_sku(shop, "mug", 2, "{'price': 101}");
    const struct order order = placed(
        back_end_ordering(shop, "{'buyer': '$ada', 'discount': 100, 'shipping_fee': 500,"
                                " 'lines': [{'sku': '$kettle', 'quantity': 3}, {'sku': '$mug', 'quantity': 2}]}"));
    buyer_pays(shop, order);
    const int64_t subtotal = 3 * 333 + 2 * 101, goods = subtotal - 100;

    int64_t returned = 0;
    for (int unit = 0; unit < 5; unit++) {
        const char *sku = unit % 2 ? "mug" : "kettle";
        const int64_t share = number_at(expect_status(refunding_line(order, sku, 1, ""), 201), "amount");
        EXPECT(llabs(share - (unit % 2 ? 101 : 333) * goods / subtotal) <= 1);
        returned += share;
    }
    expect_number(returned, goods);
    expect_order_like(shop, order, "{'status': 'paid', 'refunded_total': %" PRId64 "}", goods);
    expect_reply(refunding(shop, order, "{'reason': 'the postage too'}"), 201, "{'amount': 500}");
    expect_order(shop, order, "refunded");
}

SCENARIO(a_refund_restocks_the_lines_it_names_and_no_unit_twice) {
    const struct order order = given_paid_kettles(3);
    expect_reply(refunding_line(order, "kettle", 2, ", 'restock': true, 'amount': 500"), 201, "{'amount': 500}");
    expect_stock(shop, "kettle", .available = 2, .sold = 1);
    expect_problem(refunding_line(order, "kettle", 2, ", 'restock': true, 'amount': 500"), 409,
                   "refund_exceeds_payment");
    expect_problem(refunding_line(order, "sofa", 1, ", 'restock': true"), 422, "invalid_request");

    expect_reply(refunding(shop, order, "{'restock': true, 'reason': 'the rest'}"), 201, "{'amount': 2500}");
    expect_stock(shop, "kettle", .available = 3);
}

SCENARIO(a_free_order_is_refunded_without_a_provider) {
    given_sku(shop, "sticker", 1, "{'price': 0}");
    const struct order order = buyer_orders(shop, "ada", "sticker", 1);
    expect_reply(refunding(shop, order, "{'restock': true, 'reason': 'unwanted'}"), 201, "{'amount': 0}");
    expect_history(shop, order, "reserving paid refunding refunded");
    expect_stock(shop, "sticker", .available = 1);
}

SCENARIO(a_refund_request_holds_the_order_until_staff_approve_it) {
    const struct order order = given_paid_kettles(1);
    for (int repeat = 0; repeat < 2; repeat++)
        expect_reply(buyer_posts(shop, order, "refund-requests {'reason': 'changed my mind'}"), 200,
                     "{'status': 'refunding', 'refund_request': {'reason': 'changed my mind'}, 'refunds': []}");
    expect_problem(staff_posts(shop, order, "ship {'carrier': 'DHL', 'tracking_number': 'A'}"), 409,
                   "illegal_transition");
    expect_money(shop, order, 1000, 0);

    expect_status(refunding(shop, order, "{'reason': 'approved'}"), 201);
    expect_order_like(shop, order, "{'status': 'refunded', 'refund_request': null}");
    expect_history(shop, order, "reserving pending_payment paying paid refunding refunded");
}

SCENARIO(a_denied_request_returns_the_order_to_where_it_was) {
    const struct order order = given_paid_kettles(1);
    staff_ship(shop, order);
    expect_status(buyer_posts(shop, order, "complete"), 200);
    expect_reply(buyer_posts(shop, order, "refund-requests"), 200, "{'status': 'refunding'}");
    expect_reply(staff_posts(shop, order, "refund-requests/deny {'reason': 'worn out'}"), 200,
                 "{'status': 'completed', 'refund_request': null, 'refunded_total': 0}");
    expect_money(shop, order, 1000, 0);
}

SCENARIO(a_partly_approved_request_returns_the_order_to_where_it_was) {
    const struct order order = given_paid_kettles(1);
    staff_ship(shop, order);
    expect_status(buyer_posts(shop, order, "refund-requests {'reason': 'dented'}"), 200);
    expect_status(refunding(shop, order, "{'amount': 200, 'reason': 'for the dent'}"), 201);
    expect_order_like(shop, order, "{'status': 'shipped', 'refunded_total': 200, 'refund_request': null}");
}

SCENARIO(a_failed_refund_returns_the_order_restocks_nothing_and_can_be_tried_again) {
    const struct order order = given_paid_kettles(1);
    staff_ship(shop, order);
    provider_has_faults(shop, "{'refunds': 'failed'}");
    expect_status(refunding(shop, order, "{'restock': true, 'reason': 'returned'}"), 201);
    expect_order_like(shop, order, "{'status': 'shipped', 'refunded_total': 0, 'refunds': [{'status': 'failed'}]}");
    expect_history(shop, order, "reserving pending_payment paying paid shipping shipped refunding shipped");
    expect_promises_kept(shop);
    expect_stock(shop, "kettle", .sold = 1);

    provider_recovers(shop);
    expect_reply(refunding(shop, order, "{'restock': true, 'reason': 'returned'}"), 201, "{'amount': 1000}");
    expect_order(shop, order, "refunded");
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(a_refund_with_an_unknown_outcome_keeps_its_share) {
    const struct order order = given_paid_kettles(1);
    provider_has_faults(shop, "{'down': true}");
    expect_status(refunding(shop, order, "{'amount': 600, 'reason': 'first'}"), 201);
    expect_problem(refunding(shop, order, "{'amount': 600, 'reason': 'second'}"), 409, "refund_exceeds_payment");
    expect_order_like(shop, order, "{'refunded_total': 0, 'refunds': [{'status': 'pending'}]}");

    provider_recovers(shop);
    expect_order_like(shop, order, "{'refunded_total': 600}");
}

SCENARIO(two_refunds_at_once_under_one_key_are_one_refund) {
    const struct order order = given_paid_kettles(1);
    struct burst clicks = {0};
    for (int i = 0; i < 2; i++)
        burst_add(&clicks, with_key("dent", refunding(shop, order, "{'amount': 300, 'reason': 'dented'}")));
    const json_t *refunds = expect_replies(&clicks, 2, 201, "{'amount': 300}");
    expect_text(text_at(refunds, "0.id"), text_at(refunds, "1.id"));
    expect_problem(with_key("dent", refunding(shop, order, "{'amount': 301, 'reason': 'dented'}")), 422,
                   "idempotency_key_reused");
    expect_order_like(shop, order, "{'refunded_total': 300, 'refunds': [{}]}");
    expect_money(shop, order, 1000, 300);
}

SCENARIO(refunds_at_once_never_exceed_the_payment) {
    const struct order order = given_paid_kettles(1);
    struct burst large = {0}, small = {0};
    for (int i = 0; i < 2; i++)
        burst_add(&large, refunding(shop, order, "{'amount': 600, 'reason': 'goodwill'}"));
    expect_replies(&large, 1, 201, NULL);
    expect_replies(&large, 1, 409, "{'code': 'refund_exceeds_payment'}");

    for (int i = 0; i < 20; i++)
        burst_add(&small, refunding(shop, order, "{'amount': 70, 'reason': 'goodwill'}"));
    expect_replies(&small, 5, 201, NULL);
    expect_replies(&small, 15, 409, "{'code': 'refund_exceeds_payment'}");
    expect_money(shop, order, 1000, 950);
}

SCENARIO(a_refund_whose_reply_is_lost_is_not_paid_twice) {
    const struct order order = given_paid_kettles(1);
    provider_has_faults(shop, "{'lose_replies': 1}");
    expect_status(refunding(shop, order, "{'amount': 300, 'reason': 'dented'}"), 201);
    expect_money(shop, order, 1000, 300);
    process_is_killed(shop, "payment-callback");
    shop_recovers(shop);

    provider_recovers(shop);
    expect_order_like(shop, order, "{'refunded_total': 300, 'refunds': [{'status': 'succeeded'}]}");
    expect_money(shop, order, 1000, 300);
}
