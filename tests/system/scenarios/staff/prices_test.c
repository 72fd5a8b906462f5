#include "tests/support/scenario.h"

static struct order paid(struct call *placing) {
    const struct order order = placed(placing);
    buyer_pays(shop, order);
    return order;
}

static void expect_refund(struct order order, const char *sku, int quantity, const char *pattern) {
    expect_reply(
        refunding(shop, order, "{'lines': [{'sku': '$%s', 'quantity': %d}], 'reason': 'returned'}", sku, quantity), 201,
        "%s", pattern);
}

SCENARIO(a_refund_by_lines_includes_their_tax) {
    given_stock(shop, "kettle", 2);
    const struct order order =
        paid(back_end_ordering(shop, "{'buyer': '$ada', 'tax': 380, 'lines': [{'sku': '$kettle', 'quantity': 2}]}"));
    expect_refund(order, "kettle", 2, "{'amount': 2380, 'tax': 380}");
    expect_order(shop, order, "refunded");
}

SCENARIO(a_discount_on_one_line_leaves_the_refund_of_another_whole) {
    given_sku(shop, "coat", 1, "{'price': 19900}");
    given_sku(shop, "scarf", 1, "{'price': 3000}");
    const struct order order =
        paid(back_end_ordering(shop, "{'buyer': '$ada', 'lines': [{'sku': '$coat', 'quantity': 1, 'discount': 2000},"
                                     " {'sku': '$scarf', 'quantity': 1}]}"));
    expect_order_like(shop, order, "{'discount': 2000, 'total': 20900, 'lines': [{'total': 17900}, {'total': 3000}]}");
    expect_refund(order, "scarf", 1, "{'amount': 3000}");
}

SCENARIO(tax_inside_a_price_is_recorded_and_adds_nothing) {
    given_sku(shop, "coat", 1, "{'price': 19900}");
    const struct order order =
        paid(back_end_ordering(shop, "{'buyer': '$ada', 'included_tax': 3177, 'shipping_fee': 595,"
                                     " 'shipping_included_tax': 95, 'lines': [{'sku': '$coat', 'quantity': 1}]}"));
    expect_order_like(shop, order,
                      "{'total': 20495, 'tax': 0, 'included_tax': 3272, 'lines': [{'included_tax': 3177}]}");
    expect_refund(order, "coat", 1, "{'amount': 19900, 'included_tax': 3177}");
    expect_reply(refunding(shop, order, "{'shipping': true, 'reason': 'late'}"), 201,
                 "{'amount': 595, 'shipping_fee': 595, 'included_tax': 95}");
}

SCENARIO(one_stock_sells_in_several_currencies_at_the_shops_own_prices) {
    given_stock(shop, "kettle", 3);
    given_sku(shop, "tea", 1, "{'currency': 'JPY'}");
    const char *body =
        "{'buyer': '$ada', 'currency': 'EUR', 'expected_total': %d, 'lines': [{'sku': '$kettle', 'quantity': 2,"
        " 'unit_price': 900, 'tax': 100}, {'sku': '$tea', 'quantity': 1%s}]}";
    expect_invalid(back_end_ordering(shop, body, 1900, ""), "unit_price");
    expect_reply(back_end_ordering(shop, body, 1, ", 'unit_price': 0"), 409,
                 "{'code': 'price_changed', 'total': 1900}");
    expect_reply(back_end_ordering(shop, body, 1900, ", 'unit_price': 0"), 201,
                 "{'currency': 'EUR', 'subtotal': 1800}");
    expect_order_like(shop, buyer_orders(shop, "bob", "kettle", 1), "{'currency': 'USD', 'total': 1000}");
    expect_stock(shop, "kettle", .reserved = 3);
}

SCENARIO(amounts_that_cannot_be_are_refused_by_name_and_hold_nothing) {
    given_stock(shop, "kettle", 2);
    const char *cases[][3] = {
        {"", ", 'discount': 2001", "discount"},
        {"", ", 'included_tax': 2001", "included_tax"},
        {"'included_tax': 2001, ", "", "included_tax"},
        {"'shipping_included_tax': 1, ", "", "shipping_included_tax"},
        {"", ", 'unit_price': 9007199254740991", "lines"},
        {"'shipping_tax': 9007199254740991, ", "", "tax"},
        {"", ", 'tax': 1}, {'sku': '$kettle', 'quantity': 1", "sku"},
        {"'currency': 'eur', ", ", 'unit_price': 1", "currency"},
        {"'email': 'ada', ", "", "email"},
        {"'replaces': '1', ", "", "replaces"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_invalid(back_end_ordering(shop, "{'buyer': '$ada', %s'lines': [{'sku': '$kettle', 'quantity': 2%s}]}",
                                         cases[i][0], cases[i][1]),
                       cases[i][2]);
    expect_invalid(ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': 1, 'unit_price': 1}]}"),
                   "unit_price");
    expect_stock(shop, "kettle", .available = 2);
}

SCENARIO(the_tax_of_free_goods_is_that_of_shipping) {
    given_sku(shop, "sticker", 1, "{'price': 0}");
    expect_reply(
        back_end_ordering(
            shop, "{'buyer': '$ada', 'shipping_fee': 500, 'tax': 95, 'lines': [{'sku': '$sticker', 'quantity': 1}]}"),
        201, "{'total': 595, 'tax': 95, 'shipping_tax': 95, 'lines': [{'tax': 0, 'total': 0}]}");
}

SCENARIO(an_exchange_ignores_sale_rules_but_not_stock_and_each_order_shows_the_other) {
    given_sku(shop, "shoe", 2, "{'limit_per_buyer': 1}");
    const struct order first = given_paid_order(shop, "ada", "shoe", 1);
    staff_edit_sku(shop, "shoe", "{'limit_per_buyer': 1, 'paused': true}");
    const char *body = "{'buyer': '$%s', 'replaces': '%s', 'ignore_sale_rules': true, 'lines': [{'sku': '$shoe', "
                       "'quantity': 1, 'unit_price': 0}]}";
    expect_invalid(back_end_ordering(shop, body, "bob", first.id), "replaces");
    const json_t *second = expect_reply(back_end_ordering(shop, body, "ada", first.id), 201,
                                        "{'status': 'paid', 'replaces': '%s'}", first.id);
    expect_reply(as_buyer(shop, "ada", "GET /v1/orders/%s", first.id), 200, "{'replaced_by': ['%s']}",
                 text_at(second, "id"));
    expect_problem(back_end_ordering(shop, body, "ada", first.id), 409, "sold_out");
}

SCENARIO(an_order_has_its_own_pay_window_and_erasing_reaches_its_personal_fields) {
    given_stock(shop, "kettle", 1);
    const struct order order = placed(
        back_end_ordering(shop, "{'buyer': '$ada', 'pay_window': '200ms', 'external_ref': 'A-1', 'person': '+49 30 1',"
                                " 'email': 'ada@shop.example', 'billing_address': {'company': 'Ada GmbH', 'district': "
                                "'Mitte'}, 'lines': [{'sku': '$kettle', 'quantity': 1}]}"));
    expect_order_like(shop, order,
                      "{'status': 'cancelled', 'billing_address': {'company': 'Ada GmbH'}, 'lines': [{'unsent': 0, "
                      "'cancelled': 1}]}");
    expect_status(as_staff(shop, "POST /admin/v1/buyers/$ada/erase"), 200);
    expect_order_like(shop, order, "{'billing_address': null, 'email': null, 'person': null, 'external_ref': 'A-1'}");
}

SCENARIO(a_back_end_cancels_the_unpaid_orders_that_it_placed_and_no_others) {
    given_stock(shop, "kettle", 2);
    const char *token = expect_line(operator_runs(shop, "token create %s --scopes place,read", own("back-end")));
    const struct order its =
        placed(back_end_ordering(shop, "{'buyer': '$ada', 'lines': [{'sku': '$kettle', 'quantity': 1}]}"));
    expect_problem(
        with_token(token, staff_posts(shop, buyer_orders(shop, "bob", "kettle", 1), "cancel {'reason': 'no'}")), 403,
        "forbidden");
    expect_problem(with_token(token, staff_posts(shop, its, "cancel {'reason': 'no', 'force': true}")), 403,
                   "forbidden");
    expect_reply(with_token(token, staff_posts(shop, its, "cancel {'reason': 'basket changed'}")), 200,
                 "{'status': 'cancelled'}");
}
