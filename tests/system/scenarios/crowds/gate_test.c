#include "tests/support/scenario.h"

/* The gateways refuse by themselves, and nothing is stored. */
static void expect_gate(const char *code) {
    const int64_t before = shop_metric(shop, "gateway", "orderly_gate_refusals_total");
    const char *requests = sql(shop, "SELECT count(*) FROM orders.request");
    struct burst crowd = {0};
    for (int i = 0; i < 20; i++)
        burst_add(&crowd, ordering(shop, text("late%d", i), "kettle", 1));
    expect_replies(&crowd, 20, 409, text("{'code': '%s', 'sku': '$kettle'}", code));
    expect_number(shop_metric(shop, "gateway", "orderly_gate_refusals_total") - before, 20);
    expect_text(sql(shop, "SELECT count(*) FROM orders.request"), requests);
    expect_text(sql(shop, "SELECT count(*) FROM orders.orders WHERE buyer LIKE '%s'", own("late%")), "0");
}

static void gateways_show(const char *pattern) {
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++)
        expect_soon(via_gateway(shop, gateway, as_visitor(shop, "GET /v1/skus/$kettle")), 200, "%s", pattern);
}

SCENARIO(a_sold_out_sku_is_refused_at_the_gate_until_stock_returns) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    gateways_show("{'available': 0}");
    expect_gate("sold_out");

    buyer_cancels(shop, order);
    gateways_show("{'available': 1}");
    buyer_orders(shop, "bob", "kettle", 1);
    staff_adjust_stock(shop, "kettle", 1);
    buyer_orders(shop, "cy", "kettle", 1);
}

SCENARIO(a_winners_retry_passes_the_gate_on_any_gateway) {
    given_stock(shop, "kettle", 1);
    struct call *call = ordering(shop, "ada", "kettle", 1);
    const struct order order = placed(call);
    gateways_show("{'available': 0}");
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++)
        expect_reply(via_gateway(shop, gateway, again(call)), 201, "{'id': '%s'}", order.id);
    expect_problem(with_key(call->key, ordering(shop, "ada", "kettle", 2)), 422, "idempotency_key_reused");
    expect_problem(ordering(shop, "ada", "kettle", 1), 409, "sold_out");

    staff_edit_sku(shop, "kettle", "{'paused': true}");
    expect_reply(again(call), 201, "{'id': '%s'}", order.id);
}

SCENARIO(a_paused_sale_is_refused_at_the_gate) {
    given_sku(shop, "kettle", 5, "{'paused': true}");
    gateways_show("{'paused': true}");
    expect_gate("not_on_sale");
    staff_edit_sku(shop, "kettle", "{'paused': false}");
    buyer_orders(shop, "ada", "kettle", 1);
}

SCENARIO(a_sale_that_is_not_open_yet_is_refused_at_the_gate) {
    given_sku(shop, "kettle", 5, text("{'sale_starts_at': '%s'}", time_format(clock_now() + HOURS(1)).text));
    gateways_show("{'sale_starts_at': '*'}");
    expect_gate("not_on_sale");
}

SCENARIO(a_sku_that_does_not_exist_is_refused_at_the_gate_until_it_does) {
    const char *requests = sql(shop, "SELECT count(*) FROM orders.request");
    struct burst crowd = {0};
    for (int i = 0; i < 20; i++)
        burst_add(&crowd, ordering(shop, text("early%d", i), i % 2 ? "kettle" : text("made-up-%d", i), 1));
    expect_replies(&crowd, 20, 422, "{'code': 'unknown_sku'}");
    expect_text(sql(shop, "SELECT count(*) FROM orders.request"), requests);

    given_stock(shop, "kettle", 2);
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++)
        placed(via_gateway(shop, gateway, ordering(shop, "ada", "kettle", 1)));
}
