#include "tests/support/scenario.h"

static void expect_replay_of(struct order order, struct call *call) {
    expect_reply(call, 201, "{'id': '%s'}", order.id);
    expect_text(header_of(call, "Idempotent-Replayed"), "true");
}

SCENARIO(one_key_sent_twenty_times_and_after_a_restart_makes_one_order) {
    given_stock(shop, "kettle", 50);
    struct burst clicks = {0};
    for (int i = 0; i < 20; i++)
        burst_add(&clicks, with_key("checkout", ordering(shop, "ada", "kettle", 1)));
    const struct order order = order_from(value_at(expect_replies(&clicks, 20, 201, NULL), "0"));
    expect_replies(&clicks, 20, 201, text("{'id': '%s'}", order.id));

    process_is_killed(shop, "gateway");
    process_is_killed(shop, "order");
    shop_recovers(shop);
    expect_replay_of(order, with_key("checkout", ordering(shop, "ada", "kettle", 1)));
    expect_stock(shop, "kettle", .available = 49, .reserved = 1);
}

SCENARIO(a_repeat_returns_the_order_even_after_the_sku_sold_out) {
    given_stock(shop, "kettle", 1);
    const struct order order = placed(with_key("checkout", ordering(shop, "ada", "kettle", 1)));
    for (unsigned gateway = 0; gateway < STACK_REPLICAS; gateway++) {
        expect_problem(via_gateway(shop, gateway, ordering(shop, "bob", "kettle", 1)), 409, "sold_out");
        expect_replay_of(order, via_gateway(shop, gateway, with_key("checkout", ordering(shop, "ada", "kettle", 1))));
    }
}

SCENARIO(white_space_and_member_order_make_no_other_request) {
    given_stock(shop, "kettle", 5);
    const struct order order = placed(with_key(
        "checkout", ordering_with(shop, "ada", "{'lines':[{'sku':'$kettle','quantity':1}],'metadata':{'a':1,'b':2}}")));
    expect_replay_of(order, with_key("checkout", ordering_with(shop, "ada",
                                                               "{ 'metadata': {'b': 2, 'a': 1},\n"
                                                               "  'lines': [ {'quantity': 1, 'sku': '$kettle'} ] }")));
}

SCENARIO(a_key_cannot_be_reused_for_another_request) {
    given_stock(shop, "kettle", 5);
    placed(with_key("checkout", ordering(shop, "ada", "kettle", 1)));
    expect_problem(with_key("checkout", ordering(shop, "ada", "kettle", 2)), 422, "idempotency_key_reused");
    expect_problem(with_key("checkout",
                            ordering_with(shop, "ada", "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'note': 'Hi'}")),
                   422, "idempotency_key_reused");
    expect_stock(shop, "kettle", .available = 4, .reserved = 1);
}

SCENARIO(a_key_is_free_again_after_a_refusal) {
    given_stock(shop, "kettle", 1);
    expect_problem(with_key("checkout", ordering(shop, "ada", "kettle", 2)), 409, "sold_out");
    expect_reply(as_buyer(shop, "ada", "GET /v1/orders?idempotency_key=checkout"), 200, "{'data': []}");

    struct call *smaller = with_key("checkout", ordering(shop, "ada", "kettle", 1));
    const struct order order = placed(smaller);
    EXPECT(!header_of(smaller, "Idempotent-Replayed"));
    expect_reply(as_buyer(shop, "ada", "GET /v1/orders?idempotency_key=checkout"), 200, "{'data': [{'id': '%s'}]}",
                 order.id);
}

SCENARIO(a_key_stays_used_after_its_order_is_cancelled) {
    given_stock(shop, "kettle", 1);
    const struct order order = placed(with_key("checkout", ordering(shop, "ada", "kettle", 1)));
    buyer_cancels(shop, order);
    expect_replay_of(order, with_key("checkout", ordering(shop, "ada", "kettle", 1)));
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(two_buyers_may_choose_the_same_key) {
    given_stock(shop, "kettle", 2);
    expect_reply(with_key("checkout", ordering(shop, "ada", "kettle", 1)), 201, "{'buyer': '$ada'}");
    expect_reply(with_key("checkout", ordering(shop, "bob", "kettle", 1)), 201, "{'buyer': '$bob'}");
    expect_stock(shop, "kettle", .reserved = 2);
}
