#include "tests/support/scenario.h"

static struct burst crowd_ordering(int buyers, const char *sku) {
    struct burst crowd = {0};
    for (int i = 0; i < buyers; i++)
        burst_add(&crowd, ordering(shop, text("buyer%d", i), sku, 1));
    return crowd;
}

SCENARIO(fifty_buyers_of_the_last_unit_make_one_order) {
    given_stock(shop, "kettle", 1);
    struct burst crowd = crowd_ordering(50, "kettle");
    const json_t *orders = expect_replies(&crowd, 1, 201, "{'status': 'pending_payment'}");
    expect_replies(&crowd, 49, 409, "{'code': 'sold_out'}");
    buyer_pays(shop, order_from(value_at(orders, "0")));
    expect_stock(shop, "kettle", .sold = 1);
}

SCENARIO(two_thousand_buyers_of_a_hundred_units_make_a_hundred_orders) {
    given_sku(shop, "ticket", 100, "{'pay_window': '20s'}");
    struct burst crowd = crowd_ordering(2000, "ticket");
    json_t *orders = expect_replies(&crowd, 100, 201, "{'status': 'pending_payment'}");
    expect_replies(&crowd, 1900, 409, "{'code': 'sold_out'}");

    struct burst starts = {0}, cancels = {0}, payments = {0};
    EACH_ELEMENT (order, orders) {
        if (starts.count < 40)
            burst_add(&starts, buyer_posts(shop, order_from(order), "payments {'provider': 'sandbox'}"));
        else if (cancels.count < 30)
            burst_add(&cancels, buyer_posts(shop, order_from(order), "cancel"));
    }
    burst_start(&cancels);
    EACH_ELEMENT (attempt, expect_replies(&starts, 40, 201, NULL))
        burst_add(&payments, at_the_provider((struct attempt){.pay_url = text_at(attempt, "pay_url")},
                                             "{'outcome': 'succeeded'}"));
    expect_replies(&payments, 40, 200, NULL);
    expect_replies(&cancels, 30, 200, "{'cancel_reason': 'buyer'}");

    expect_stock(shop, "ticket", .available = 60, .sold = 40);
    expect_sql(shop, "cancelled 60\npaid 40",
               "SELECT status, count(*) FROM orders.orders WHERE buyer LIKE '%s' AND status <> 'rejected'"
               " GROUP BY status ORDER BY status",
               own("%"));
}

SCENARIO(carts_in_opposite_order_neither_deadlock_nor_split) {
    given_stock(shop, "left", 30);
    given_stock(shop, "right", 30);
    const char *pair = "{'lines': [{'sku': '$%s', 'quantity': 1}, {'sku': '$%s', 'quantity': 1}]}";
    struct burst crowd = {0};
    for (int i = 0; i < 50; i++) {
        burst_add(&crowd, via_gateway(shop, 0, ordering_with(shop, text("ada%d", i), pair, "left", "right")));
        burst_add(&crowd, via_gateway(shop, 1, ordering_with(shop, text("bob%d", i), pair, "right", "left")));
    }
    expect_replies(&crowd, 30, 201, "{'total': 2000}");
    expect_replies(&crowd, 70, 409, "{'code': 'sold_out'}");
    expect_stock(shop, "left", .reserved = 30);
    expect_stock(shop, "right", .reserved = 30);
}

SCENARIO(a_unit_that_is_being_paid_for_is_not_offered_again) {
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    expect_problem(ordering(shop, "bob", "kettle", 1), 409, "sold_out");
    expect_no_orders(shop, "bob");
    expect_money(shop, attempt.order, 0, 0);

    provider_charges(attempt);
    expect_stock(shop, "kettle", .sold = 1);
}
