#include "tests/support/broker.h"
#include "tests/support/scenario.h"

SCENARIO(no_unit_stays_reserved_when_inventory_restarts_amid_a_hundred_orders) {
    given_sku(shop, "kettle", 100, "{'pay_window': '15m'}");
    struct order orders[70];
    for (int i = 0; i < 70; i++)
        orders[i] = buyer_orders(shop, text("buyer%d", i), "kettle", 1);
    staff_edit_sku(shop, "kettle", "{'pay_window': '500ms'}");
    for (int i = 0; i < 30; i++)
        buyer_orders(shop, text("idler%d", i), "kettle", 1);

    for (int i = 0; i < 70; i++) {
        if (i % 25 == 0) {
            shop_recovers(shop);
            process_is_killed(shop, "inventory");
        }
        if (i % 2)
            buyer_cancels(shop, orders[i]);
        else
            staff_ship(shop, buyer_pays(shop, orders[i]).order);
    }
    expect_stock(shop, "kettle", .available = 65, .sold = 35);
}

SCENARIO(a_timer_outlives_its_service_and_the_disk_of_the_broker) {
    given_sku(shop, "kettle", 2, "{'pay_window': '1s'}");
    const struct order stored = buyer_orders(shop, "ada", "kettle", 1);
    expect_promises_kept(shop);
    process_freezes(shop, "timeout");
    const struct order unread = buyer_orders(shop, "bob", "kettle", 1);
    broker_loses_its_disk(shop);
    process_is_killed(shop, "timeout");

    shop_recovers(shop);
    expect_order(shop, stored, "cancelled");
    expect_order(shop, unread, "cancelled");
    expect_stock(shop, "kettle", .available = 2);
}

SCENARIO(a_gateway_that_is_asked_to_stop_answers_those_who_wait) {
    given_stock(shop, "kettle", 10);
    process_freezes(shop, "inventory");
    struct burst crowd = {0};
    for (int i = 0; i < 10; i++)
        burst_add(&crowd, ordering(shop, "ada", "kettle", 1));
    burst_start(&crowd);
    expect_sql(shop, "10", "SELECT count(*) FROM orders.orders WHERE buyer = '$ada'");
    process_is_asked_to_stop(shop, "gateway");
    process_thaws(shop, "inventory");

    EACH (call, crowd)
        EXPECT(finished(*call)->status == 201 || (*call)->status == 202);
    shop_recovers(shop);
    EACH (call, crowd)
        expect_like(decided(shop, *call)->json, "{'status': 'pending_payment'}");
}

SCENARIO(a_stalled_placement_delays_no_read_cancel_or_payment) {
    given_stock(shop, "kettle", 100);
    const struct order to_pay = buyer_orders(shop, "ada", "kettle", 1),
                       to_cancel = buyer_orders(shop, "bob", "kettle", 1);
    process_freezes(shop, "inventory");
    struct burst crowd = {0};
    for (int i = 0; i < 50; i++)
        burst_add(&crowd, ordering(shop, text("buyer%d", i), "kettle", 1));
    burst_start(&crowd);

    buyer_pays(shop, to_pay);
    buyer_cancels(shop, to_cancel);
    process_thaws(shop, "inventory");
    expect_replies(&crowd, 50, 201, NULL);
}

SCENARIO(the_sandbox_keeps_its_records_across_a_crash) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    process_is_killed(shop, "sandbox");
    expect_status(refunding(shop, order, "{'reason': 'returned'}"), 201);
    shop_recovers(shop);
    expect_money(shop, order, 1000, 1000);
}
