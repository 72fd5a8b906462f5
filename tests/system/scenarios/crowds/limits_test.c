#include "tests/support/scenario.h"

static int64_t retry_after(struct call *call) {
    return g_ascii_strtoll(header_of(call, "Retry-After") ?: "0", NULL, 10);
}

static struct burst crowd_at(unsigned gateway, const char *name, int size, bool is_one_buyer) {
    struct burst crowd = {0};
    for (int i = 0; i < size; i++) {
        struct call *call = ordering(shop, is_one_buyer ? name : text("%s%d", name, i), "kettle", 1);
        burst_add(&crowd, via_gateway(shop, gateway, call));
    }
    return crowd;
}

/* Every other reply must be a 429, and no more may pass than the bucket could give in the time that it took. */
static json_t *expect_rationed(struct burst *crowd, int64_t burst, int64_t rate) {
    const int64_t began = clock_monotonic();
    json_t *orders = replies_like(crowd, 201, NULL);
    const int64_t passed = (int64_t)json_array_size(orders);
    EXPECT(passed >= burst && passed <= burst + 1 + rate * (clock_monotonic() - began) / 1000);
    expect_replies(crowd, crowd->count - passed, 429, "{'code': 'rate_limited'}");
    for (size_t i = 0; i < crowd->count; i++)
        EXPECT(crowd->at[i]->status == 201 || retry_after(crowd->at[i]) >= 1);
    return orders;
}

SCENARIO(a_bot_uses_up_only_its_own_placements, "ORDERLY_BUYER_RATE=1 ORDERLY_GLOBAL_RATE=60") {
    given_stock(shop, "kettle", 1000);
    struct burst bot = crowd_at(0, "bot", 200, true);
    const struct order order = order_from(value_at(expect_rationed(&bot, 5, 1), "0"));
    struct burst people = crowd_at(0, "buyer", 10, false);
    expect_replies(&people, 10, 201, NULL);

    expect_status(via_gateway(shop, 0, as_buyer(shop, "bot", "GET /v1/orders/%s", order.id)), 200);
    expect_status(via_gateway(shop, 0, buyer_posts(shop, order, "cancel")), 200);
    expect_soon(via_gateway(shop, 0, ordering(shop, "bot", "kettle", 1)), 201, "{'status': 'pending_payment'}");
}

SCENARIO(the_global_rate_is_divided_among_the_gateways_that_live, "ORDERLY_GLOBAL_RATE=20") {
    given_stock(shop, "kettle", 1000);
    EVENTUALLY(shop_metric(shop, "gateway", "orderly_live_gateways") == 4, "each gateway should count two");
    struct burst first = crowd_at(0, "ada", 100, false), second = crowd_at(1, "bob", 100, false);
    expect_rationed(&first, 10, 10);
    expect_rationed(&second, 10, 10);
}

SCENARIO(a_full_queue_refuses_at_once_and_answers_all_that_it_took, "ORDERLY_QUEUE_TIME=100ms") {
    given_stock(shop, "kettle", 1000);
    process_freezes(shop, "inventory");
    struct burst crowd = crowd_at(0, "buyer", 400, false);
    for (size_t i = 0; i < crowd.count; i++)
        with_header("Prefer: respond-async", crowd.at[i]);
    const json_t *queued = expect_replies(&crowd, 256, 202, "{'expected_at': '*'}");
    EXPECT(time_at(queued, "0.expected_at") <= time_at(queued, "0.deadline"));
    expect_replies(&crowd, 144, 503, "{'code': 'overloaded'}");

    process_thaws(shop, "inventory");
    int64_t soonest = INT64_MAX, latest = 0;
    struct call *refused = NULL;
    for (size_t i = 0; i < crowd.count; i++) {
        if (crowd.at[i]->status == 202) {
            expect_status(decided(shop, crowd.at[i]), 200);
            continue;
        }
        refused = crowd.at[i];
        soonest = MIN(soonest, retry_after(refused));
        latest = MAX(latest, retry_after(refused));
    }
    EXPECT(soonest >= 1 && latest > soonest);
    expect_stock(shop, "kettle", .available = 744, .reserved = 256);
    expect_status(with_header("Prefer: wait=30", again(refused)), 201);
}
