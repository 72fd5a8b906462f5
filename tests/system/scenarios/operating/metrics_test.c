#include "tests/support/scenario.h"

/* A stack of its own, so that no other scenario's orders are counted. */
#define ALONE "ORDERLY_COMPLETE_AFTER=8d"

static void expect_metric(const char *service, const char *series, int64_t expected) {
    EVENTUALLY(shop_metric(shop, service, series) == expected, "%s is %" PRId64 ", not %" PRId64, series,
               shop_metric(shop, service, series), expected);
}

static int64_t seen_live(const char *member) {
    int64_t sum = 0;
    EACH_ELEMENT (second, value_at(expect_status(as_staff(shop, "GET /admin/v1/live"), 200), "data"))
        sum +=
            json_integer_value(json_object_get(second, member) ?: json_object_get(value_at(second, "refused"), member));
    return sum;
}

SCENARIO(metrics_and_the_live_view_count_a_sale_over_all_replicas, ALONE) {
    given_stock(shop, "kettle", 4);
    struct call *first = ordering(shop, "ada", "kettle", 1);
    const struct order paid = placed(first);
    placed(again(first));
    const struct order cancelled = buyer_orders(shop, "bob", "kettle", 1);
    const struct order underpaid = buyer_orders(shop, "cyd", "kettle", 1);
    const struct attempt twice = buyer_starts_paying(shop, paid);
    expect_status(at_the_provider(twice, "{'outcome': 'succeeded', 'callbacks': 3}"), 200);
    expect_order(shop, paid, "paid");
    expect_status(at_the_provider(twice, "{'outcome': 'succeeded', 'force': true}"), 200);
    expect_status(at_the_provider(buyer_starts_paying(shop, underpaid), "{'outcome': 'succeeded', 'amount': 1}"), 200);
    expect_problem(ordering(shop, "dan", "kettle", 2), 409, "sold_out");
    expect_problem(ordering(shop, "dan", "teapot", 1), 422, "unknown_sku");
    expect_problem(ordering(shop, "dan", "kettle", 0), 422, "invalid_request");
    buyer_cancels(shop, cancelled);
    expect_problem(buyer_posts(shop, paid, "cancel"), 409, "illegal_transition");

    expect_metric("gateway", "orderly_placements_total", 7);
    expect_metric("gateway", "orderly_placements_refused_total", 3);
    expect_metric("gateway", "orderly_placements_refused_total{code=\"sold_out\"}", 1);
    expect_metric("order", "orderly_orders_placed_total", 3);
    expect_metric("order", "orderly_orders_paid_total", 1);
    expect_metric("order", "orderly_orders_cancelled_total{reason=\"buyer\"}", 1);
    expect_metric("order", "orderly_replayed_requests_total", 1);
    expect_metric("order", "orderly_illegal_transitions_total{source=\"buyer\"}", 1);
    expect_metric("payment-callback", "orderly_duplicate_callbacks_total", 2);
    expect_metric("payment-callback", "orderly_automatic_refunds_total", 1);
    expect_metric("payment-callback", "orderly_money_mismatches_total", 1);
    EVENTUALLY(seen_live("placed") == 3 && seen_live("paid") == 1 && seen_live("cancelled") == 1 &&
                   seen_live("sold_out") == 1,
               "the live view does not add up");
    expect_soon(as_staff(shop, "GET /admin/v1/live"), 200,
                "{'processes': {'gateway': 2, 'inventory': 2, 'timeout': 2}}");

    process_freezes(shop, "inventory");
    buyer_cancels(shop, underpaid);
    expect_metric("order", "orderly_backlog_items{queue=\"inventory\",database=\"orders\"}", STACK_REPLICAS);
    EVENTUALLY(shop_metric(shop, "order", "orderly_backlog_age_seconds") > 0, "the backlog does not age");
    expect_soon(as_staff(shop, "GET /admin/v1/live"), 200, "{'processes': {'inventory': 0}}");
    process_thaws(shop, "inventory");
    expect_metric("order", "orderly_backlog_items", 0);
}
