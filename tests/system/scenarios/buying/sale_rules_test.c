#include "tests/support/scenario.h"

SCENARIO(a_sku_sells_only_within_its_window) {
    const char *past = text("%s", time_format(clock_now() - HOURS(1)).text);
    const char *future = text("%s", time_format(clock_now() + HOURS(1)).text);
    given_sku(shop, "early", 1, text("{'sale_starts_at': '%s'}", future));
    given_sku(shop, "late", 1, text("{'sale_ends_at': '%s'}", past));
    given_sku(shop, "open", 1, text("{'sale_starts_at': '%s', 'sale_ends_at': '%s'}", past, future));
    expect_reply(ordering(shop, "ada", "early", 1), 409, "{'code': 'not_on_sale', 'sku': '$early'}");
    expect_reply(ordering(shop, "ada", "late", 1), 409, "{'code': 'not_on_sale', 'sku': '$late'}");
    buyer_orders(shop, "ada", "open", 1);
}

SCENARIO(a_sale_opens_by_itself_at_its_start) {
    const int64_t start = clock_now() + SECONDS(1);
    given_sku(shop, "kettle", 2, text("{'sale_starts_at': '%s'}", time_format(start).text));
    const json_t *first = expect_soon(ordering(shop, "ada", "kettle", 1), 201, "{}");
    EXPECT(time_at(first, "expires_at") - MINUTES(15) >= start);
}

SCENARIO(a_pause_stops_new_orders_and_lets_placed_ones_be_paid) {
    given_stock(shop, "kettle", 2);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    staff_edit_sku(shop, "kettle", "{'paused': true}");
    expect_problem(ordering(shop, "bob", "kettle", 1), 409, "not_on_sale");
    buyer_pays(shop, order);

    staff_edit_sku(shop, "kettle", "{'paused': false}");
    buyer_orders(shop, "bob", "kettle", 1);
}

SCENARIO(a_limit_holds_against_twenty_orders_at_once_and_cancelling_restores_it) {
    given_sku(shop, "kettle", 100, "{'limit_per_buyer': 2}");
    struct burst clicks = {0};
    for (int i = 0; i < 20; i++)
        burst_add(&clicks, ordering(shop, "ada", "kettle", 1));
    const json_t *orders = expect_replies(&clicks, 2, 201, NULL);
    expect_replies(&clicks, 18, 409, "{'code': 'limit_exceeded', 'sku': '$kettle'}");
    expect_stock(shop, "kettle", .available = 98, .reserved = 2);

    buyer_cancels(shop, order_from(value_at(orders, "0")));
    buyer_orders(shop, "ada", "kettle", 1);
    expect_problem(ordering(shop, "ada", "kettle", 1), 409, "limit_exceeded");
    buyer_orders(shop, "bob", "kettle", 2);
}

SCENARIO(paid_units_count_towards_a_limit_until_they_are_restocked) {
    given_sku(shop, "kettle", 10, "{'limit_per_buyer': 2}");
    const struct order order = given_paid_order(shop, "ada", "kettle", 2);
    const char *one_unit = "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'restock': %s, 'reason': 'returned'}";
    expect_status(refunding(shop, order, one_unit, "false"), 201);
    expect_order_like(shop, order, "{'refunded_total': 1000}");
    expect_problem(ordering(shop, "ada", "kettle", 1), 409, "limit_exceeded");

    expect_status(refunding(shop, order, one_unit, "true"), 201);
    expect_stock(shop, "kettle", .available = 9, .sold = 1);
    expect_problem(ordering(shop, "ada", "kettle", 2), 409, "limit_exceeded");
    buyer_orders(shop, "ada", "kettle", 1);
}

SCENARIO(a_second_unpaid_order_is_refused_naming_the_first) {
    given_sku(shop, "kettle", 10, "{'one_unpaid_order': true}");
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_reply(ordering(shop, "ada", "kettle", 1), 409, "{'code': 'unpaid_order_exists', 'order_id': '%s'}",
                 order.id);
    buyer_orders(shop, "bob", "kettle", 1);

    buyer_pays(shop, order);
    buyer_orders(shop, "ada", "kettle", 1);
}

SCENARIO(a_buyer_who_cancels_can_order_again_at_once) {
    given_sku(shop, "kettle", 5, "{'limit_per_buyer': 1, 'one_unpaid_order': true}");
    for (int i = 0; i < 30; i++)
        buyer_cancels(shop, buyer_orders(shop, "ada", "kettle", 1));
    expect_stock(shop, "kettle", .available = 5);
}

SCENARIO(a_buyer_who_cancels_the_last_unit_can_order_it_again_at_once) {
    given_stock(shop, "kettle", 1);
    for (int i = 0; i < 30; i++) {
        const struct order order = buyer_orders(shop, "ada", "kettle", 1);
        expect_problem(ordering(shop, "bob", "kettle", 1), 409, "sold_out");
        expect_problem(ordering(shop, "bob", "kettle", 1), 409, "sold_out");
        buyer_cancels(shop, order);
    }
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(an_order_takes_the_shortest_pay_window_of_its_lines) {
    given_sku(shop, "ticket", 1, "{'pay_window': '500ms'}");
    given_sku(shop, "sofa", 2, "{'pay_window': '2h'}");
    given_stock(shop, "mug", 1);
    const char *with_sofa = "{'lines': [{'sku': '$sofa', 'quantity': 1}, {'sku': '$%s', 'quantity': 1}]}";
    const json_t *unhurried = expect_status(ordering_with(shop, "ada", with_sofa, "mug"), 201);
    expect_number((time_at(unhurried, "expires_at") - time_at(unhurried, "created_at")) / MINUTES(1), 15);

    const struct order hurried = placed(ordering_with(shop, "bob", with_sofa, "ticket"));
    const json_t *expired = expect_order_like(shop, hurried, "{'status': 'cancelled', 'cancel_reason': 'timeout'}");
    EXPECT(clock_now() >= time_at(expired, "expires_at"));
    expect_stock(shop, "ticket", .available = 1);
    expect_stock(shop, "sofa", .available = 1, .reserved = 1);
}

SCENARIO(an_unexpected_total_is_refused_with_the_real_one) {
    given_sku(shop, "kettle", 2, "{'price': 1200}");
    const char *expecting = "{'lines': [{'sku': '$kettle', 'quantity': 2}], 'expected_total': %d}";
    expect_reply(ordering_with(shop, "ada", expecting, 2000), 409, "{'code': 'price_changed', 'total': 2400}");
    expect_stock(shop, "kettle", .available = 2);
    expect_reply(ordering_with(shop, "ada", expecting, 0), 409, "{'code': 'price_changed', 'total': 2400}");
    expect_stock(shop, "kettle", .available = 2);
    expect_reply(ordering_with(shop, "ada", expecting, 2400), 201, "{'total': 2400}");
}

SCENARIO(a_free_order_is_paid_at_once) {
    given_sku(shop, "sticker", 1, "{'price': 0}");
    const struct order order = order_from(expect_reply(
        ordering(shop, "ada", "sticker", 1), 201, "{'status': 'paid', 'total': 0, 'payments': [], 'paid_at': '*'}"));
    expect_history(shop, order, "reserving paid");
    expect_stock(shop, "sticker", .sold = 1);
}

SCENARIO(a_total_too_large_for_money_is_refused) {
    given_sku(shop, "moon", 1000000, "{'price': 9007199254740991}");
    given_stock(shop, "mug", 1);
    expect_problem(ordering(shop, "ada", "moon", 2), 422, "invalid_request");
    expect_problem(ordering(shop, "ada", "moon", 1000000), 422, "invalid_request");
    expect_stock(shop, "moon", .available = 1000000);
    expect_problem(
        ordering_with(shop, "ada", "{'lines': [{'sku': '$moon', 'quantity': 1}, {'sku': '$mug', 'quantity': 1}]}"), 422,
        "invalid_request");
    expect_problem(back_end_ordering(shop, "{'buyer': '$ada', 'lines': [{'sku': '$moon', 'quantity': 1}], 'tax': 1}"),
                   422, "invalid_request");
    expect_stock(shop, "moon", .available = 1000000);
    expect_reply(ordering(shop, "ada", "moon", 1), 201, "{'total': 9007199254740991}");
}

SCENARIO(a_new_limit_counts_old_orders_a_few_at_a_time, "ORDERLY_PAY_WINDOW=19m") {
    given_stock(shop, "kettle", 5);
    const struct order old = given_paid_order(shop, "ada", "kettle", 1);
    expect_stock(shop, "kettle", .available = 4, .sold = 1);
    sql(shop,
        "INSERT INTO inventory.hold (order_id, quantity, restocked, counted, sku, buyer, state) "
        "SELECT %s + n, 1, 0, false, 'other', 'other', 'released' FROM generate_series(1, 30000) AS n",
        old.id);

    expect_reply(as_staff(shop, "PUT /admin/v1/skus/$kettle {'title': 'Kettle', 'price': 1000, 'currency': 'USD', "
                                "'limit_per_buyer': 1}"),
                 200, "{'counting_earlier_orders': true}");
    expect_soon(as_staff(shop, "GET /admin/v1/skus/$kettle"), 200, "{'counting_earlier_orders': false}");
    expect_problem(ordering(shop, "ada", "kettle", 1), 409, "limit_exceeded");
    sql(shop, "DELETE FROM inventory.hold WHERE sku = 'other'");
}
