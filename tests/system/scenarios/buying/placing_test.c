#include "tests/support/scenario.h"

SCENARIO(an_order_shows_what_was_asked_for_and_holds_its_units) {
    given_sku(shop, "kettle", 5, "{'title': 'Kettle', 'price': 2500}");
    struct call *call = ordering_with(shop, "ada",
                                      "{'lines': [{'sku': '$kettle', 'quantity': 2}], 'note': 'Ring twice',"
                                      " 'shipping_address': {'name': 'Ada', 'country': 'GB', 'line1': '1 Mill Lane'},"
                                      " 'metadata': {'cart': [7, {'coupon': 'SPRING'}]}}");
    const json_t *shown = expect_reply(
        call, 201,
        "{'id': '*', 'buyer': '$ada', 'placed_by': 'buyer', 'status': 'pending_payment', 'currency': 'USD',"
        " 'lines': [{'sku': '$kettle', 'title': 'Kettle', 'unit_price': 2500, 'quantity': 2}], 'subtotal': 5000,"
        " 'discount': 0, 'shipping_fee': 0, 'tax': 0, 'total': 5000, 'refunded_total': 0, 'payments': [], 'refunds': "
        "[],"
        " 'shipments': [], 'shipping_address': {'name': 'Ada', 'country': 'GB', 'line1': '1 Mill Lane', 'line2': null},"
        " 'note': 'Ring twice', 'metadata': {'cart': [7, {'coupon': 'SPRING'}]}, 'cancel_reason': null, 'paid_at': "
        "null}");
    EXPECT(!header_of(call, "Idempotent-Replayed"));
    expect_number((time_at(shown, "expires_at") - time_at(shown, "created_at")) / MINUTES(1), 15);
    expect_stock(shop, "kettle", .available = 3, .reserved = 2);
    EXPECT(json_equal(expect_status(as_buyer(shop, "ada", "GET /v1/orders/%s", text_at(shown, "id")), 200), shown));
}

SCENARIO(a_slow_order_is_answered_202_and_any_gateway_tells_its_outcome) {
    given_stock(shop, "kettle", 1);
    process_freezes(shop, "inventory");
    struct call *call = via_gateway(shop, 0, with_header("Prefer: wait=1", ordering(shop, "ada", "kettle", 1)));
    EXPECT(time_at(expect_reply(call, 202, "{'status': 'processing'}"), "deadline") > clock_now());
    EXPECT(header_of(call, "Retry-After"));
    const char *location = header_of(call, "Location");
    EXPECT(g_str_has_prefix(location, "/v1/order-requests/"));
    expect_reply(via_gateway(shop, 1, as_buyer(shop, "ada", "GET %s", location)), 202, "{'status': 'processing'}");
    expect_no_orders(shop, "ada");

    process_thaws(shop, "inventory");
    const json_t *shown = expect_soon(via_gateway(shop, 1, as_buyer(shop, "ada", "GET %s", location)), 200,
                                      "{'status': 'pending_payment'}");
    expect_reply(via_gateway(shop, 0, as_buyer(shop, "ada", "GET %s", location)), 200, "{'id': '%s'}",
                 text_at(shown, "id"));
}

SCENARIO(a_location_tells_a_refusal_too) {
    given_sku(shop, "kettle", 5, "{'limit_per_buyer': 1}");
    struct call *call = with_header("Prefer: respond-async", ordering(shop, "ada", "kettle", 2));
    expect_status(call, 202);
    expect_problem(decided(shop, call), 409, "limit_exceeded");

    staff_edit_sku(shop, "kettle", "{'limit_per_buyer': 2}");
    expect_problem(decided(shop, call), 409, "limit_exceeded");
    expect_no_orders(shop, "ada");
}

SCENARIO(a_location_is_for_its_buyer_alone) {
    given_stock(shop, "kettle", 1);
    struct call *call = with_header("Prefer: respond-async", ordering(shop, "ada", "kettle", 1));
    expect_status(call, 202);
    expect_status(decided(shop, call), 200);
    expect_problem(as_buyer(shop, "eve", "GET %s", header_of(call, "Location")), 404, "not_found");
    expect_problem(as_visitor(shop, "GET %s", header_of(call, "Location")), 401, "unauthenticated");
    expect_problem(as_buyer(shop, "ada", "GET /v1/order-requests/nonsense"), 404, "not_found");
}

SCENARIO(an_order_gets_all_of_its_lines_or_none) {
    given_stock(shop, "kettle", 5);
    given_stock(shop, "mug", 1);
    const char *cart = "{'lines': [{'sku': '$kettle', 'quantity': 1}, {'sku': '$mug', 'quantity': %d}]}";
    expect_reply(ordering_with(shop, "ada", cart, 2), 409, "{'code': 'sold_out', 'sku': '$mug', 'may_return': false}");
    expect_stock(shop, "kettle", .available = 5);

    expect_reply(ordering_with(shop, "ada", cart, 1), 201, "{'total': 2000}");
    expect_stock(shop, "kettle", .available = 4, .reserved = 1);
    expect_stock(shop, "mug", .reserved = 1);
}

SCENARIO(an_unknown_sku_is_named_and_holds_nothing) {
    given_stock(shop, "kettle", 1);
    expect_reply(
        ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': 1}, {'sku': '$ghost', 'quantity': 1}]}"),
        422, "{'code': 'unknown_sku', 'sku': '$ghost'}");
    expect_stock(shop, "kettle", .available = 1);
    expect_no_orders(shop, "ada");
}

SCENARIO(lines_of_one_sku_are_summed_before_any_check) {
    given_stock(shop, "kettle", 1);
    given_sku(shop, "mug", 100, "{'limit_per_buyer': 1}");
    given_stock(shop, "spoon", 2);
    const char *twice = "{'lines': [{'sku': '$%s', 'quantity': 1}, {'sku': '$%s', 'quantity': 1}]}";
    expect_problem(ordering_with(shop, "ada", twice, "kettle", "kettle"), 409, "sold_out");
    expect_problem(ordering_with(shop, "ada", twice, "mug", "mug"), 409, "limit_exceeded");
    expect_stock(shop, "kettle", .available = 1);
    expect_stock(shop, "mug", .available = 100);
    expect_reply(ordering_with(shop, "ada", twice, "spoon", "spoon"), 201, "{'lines': [{'quantity': 2}]}");
}

SCENARIO(an_order_keeps_the_title_and_price_that_it_was_placed_with) {
    given_sku(shop, "kettle", 2, "{'title': 'Kettle'}");
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    staff_edit_sku(shop, "kettle", "{'title': 'Better kettle', 'price': 1200}");
    expect_order_like(shop, order, "{'total': 1000, 'lines': [{'title': 'Kettle', 'unit_price': 1000}]}");
    expect_reply(ordering(shop, "bob", "kettle", 1), 201, "{'total': 1200, 'lines': [{'title': 'Better kettle'}]}");
}

SCENARIO(a_sold_out_answer_says_whether_units_may_return) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_reply(ordering(shop, "bob", "kettle", 1), 409, "{'code': 'sold_out', 'sku': '$kettle', 'may_return': true}");
    buyer_pays(shop, order);
    expect_soon(ordering(shop, "bob", "kettle", 1), 409, "{'code': 'sold_out', 'may_return': false}");
}

SCENARIO(cancelling_returns_the_units_to_other_buyers) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_problem(via_gateway(shop, 0, ordering(shop, "bob", "kettle", 1)), 409, "sold_out");

    buyer_cancels(shop, order);
    buyer_cancels(shop, order);
    expect_history(shop, order, "reserving pending_payment cancelled");
    expect_stock(shop, "kettle", .available = 1);
    expect_soon(via_gateway(shop, 0, ordering(shop, "bob", "kettle", 1)), 201, "{'buyer': '$bob'}");
    expect_problem(buyer_posts(shop, order, "payments {'provider': 'sandbox'}"), 409, "illegal_transition");
}
