#include "tests/support/stack_fixture.h"

UNIT(a_database_without_shards_is_retired_and_its_orders_and_sales_live_on) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, "--order-databases=2")});
    struct shop *shop = shop_of(stack);
    expect_status(
        as_staff(shop, "POST /admin/v1/webhooks {'url': 'http://127.0.0.1/', 'types': ['order.paid'], 'paused': true}"),
        201);
    given_stock(shop, "kettle", 20);
    struct attempt open[6];
    for (size_t i = 0; i < G_N_ELEMENTS(open); i++) {
        given_paid_order(shop, text("buyer%zu", i), "kettle", 1);
        open[i] = buyer_starts_paying(shop, buyer_orders(shop, text("buyer%zu", i), "kettle", 1));
    }
    ck_assert_str_ne(sql_in(order_database(shop, 1), "SELECT count(*) FROM orders.orders"), "0");
    expect_sql(shop, "6", "SELECT count(*) FROM gateway.delivery");
    expect_complaint(operator_runs(shop, "shard retire 0"), "cannot be retired");
    expect_complaint(operator_runs(shop, "shard retire 1"), "Move them away first");
    expect_success(operator_runs(shop, "shard move --shards 0-63 --to 0"));
    EVENTUALLY(strstr(operator_runs(shop, "shard retire 1").errors, "--forget-events"), "its events do not keep it");
    for (int times = 0; times < 2; times++)
        expect_success(operator_runs(shop, "shard retire 1 --forget-events"));
    expect_complaint(operator_runs(shop, "shard rebalance"), "it is retired");
    expect_promises_kept(shop);
    stack_goes_down(stack);

    ck_assert(remove_tree(text("%s/postgres-orders1", stack->dir)));
    stack_comes_up(stack, (struct command){up_words(stack, NULL), WORDS("ORDERLY_RETIRED_DATABASES=1")});
    shop = shop_of(stack);
    for (size_t i = 0; i < G_N_ELEMENTS(open); i++) {
        provider_charges(open[i]);
        expect_order(shop, open[i].order, "paid");
    }
    expect_soon(as_staff(shop, "GET /admin/v1/reports/sales?by=sku"), 200, "{'data': [{'units': 12}]}");
    expect_status(as_staff(shop, "GET /admin/v1/events"), 200);
    expect_sql(shop, "12", "SELECT count(*) FROM gateway.delivery");
    expect_success(operator_runs(shop, "shard list"));
}
