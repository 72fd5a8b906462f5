#include "tests/support/scenario.h"

#define TWO_KETTLES "'lines': [{'sku': '$kettle', 'quantity': 2}]"

SCENARIO(the_back_end_orders_for_a_buyer_with_discount_fee_and_tax) {
    given_stock(shop, "kettle", 2);
    struct call *call = back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES ", 'discount': 300,"
                                                " 'shipping_fee': 499, 'tax': 170, 'expected_total': 2369}");
    const struct order order = placed(call);
    expect_reply(again(call), 201, "{'id': '%s'}", order.id);
    expect_reply(as_buyer(shop, "ada", "GET /v1/orders"), 200,
                 "{'data': [{'placed_by': 'staff', 'subtotal': 2000, 'discount': 300, 'shipping_fee': 499, 'tax': 170,"
                 " 'total': 2369}]}");
    buyer_pays(shop, order);
    expect_money(shop, order, 2369, 0);
}

SCENARIO(the_back_end_can_follow_a_202) {
    given_stock(shop, "kettle", 2);
    struct call *call =
        with_header("Prefer: respond-async", back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES "}"));
    expect_status(call, 202);
    EXPECT(g_regex_match_simple("^/admin/v1/order-requests/[\\w-]+$", header_of(call, "Location"), 0, 0));
    expect_soon(as_staff(shop, "GET %s", header_of(call, "Location")), 200, "{'buyer': '$ada', 'total': 2000}");
}

SCENARIO(a_wait_may_be_in_quotes_and_outranks_respond_async) {
    given_stock(shop, "kettle", 2);
    struct call *call = back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES "}");
    expect_status(with_header("Prefer: respond-async, wait=\"30\"", call), 201);
}

SCENARIO(a_discount_may_equal_the_goods_but_not_exceed_them) {
    given_stock(shop, "kettle", 2);
    expect_invalid(back_end_ordering(shop, "{" TWO_KETTLES "}"), "buyer");
    expect_invalid(back_end_ordering(shop, "{'buyer': '$ada\\n', " TWO_KETTLES "}"), "buyer");
    expect_invalid(back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES ", 'tax': -1}"), "tax");
    expect_invalid(back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES ", 'discount': 2001}"), "discount");
    expect_stock(shop, "kettle", .available = 2);
    expect_reply(back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES ", 'discount': 2000}"), 201,
                 "{'total': 0, 'status': 'paid'}");
}

SCENARIO(the_back_end_is_bound_by_the_limit_of_its_buyer) {
    given_sku(shop, "kettle", 10, "{'limit_per_buyer': 2}");
    buyer_orders(shop, "ada", "kettle", 1);
    expect_problem(back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES "}"), 409, "limit_exceeded");
}

SCENARIO(without_direct_orders_buyers_pay_but_only_the_back_end_places, "ORDERLY_DIRECT_ORDERS=off") {
    given_stock(shop, "kettle", 2);
    expect_problem(ordering(shop, "ada", "kettle", 1), 403, "forbidden");
    buyer_pays(shop, placed(back_end_ordering(shop, "{'buyer': '$ada', " TWO_KETTLES ", 'shipping_fee': 500}")));
    expect_stock(shop, "kettle", .sold = 2);
}
