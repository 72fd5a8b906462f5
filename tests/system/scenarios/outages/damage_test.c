/* One damaged row must not stop its neighbours. */
#include "tests/support/feed.h"
#include "tests/support/scenario.h"

#define OWN_STACK "ORDERLY_PAY_WINDOW=18m"

static struct call *reporting_charge(struct attempt attempt) {
    const json_t *payment = expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    return calling_back(shop, attempt.id, "{'type': 'payment.updated', 'data': %s}", json_shown(payment));
}

SCENARIO(a_callback_that_cannot_be_stored_holds_up_no_other, OWN_STACK) {
    given_stock(shop, "kettle", 9);
    const struct attempt unlucky = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    sql(shop, "ALTER TABLE payment.charge ADD CONSTRAINT damage CHECK (order_id <> %s)", unlucky.order.id);
    struct burst callbacks = {0};
    for (int i = 0; i < 8; i++)
        burst_add(&callbacks, reporting_charge(buyer_starts_paying(shop, buyer_orders(shop, "bob", "kettle", 1))));
    struct call *refused = reporting_charge(unlucky);
    burst_add(&callbacks, refused);
    expect_replies(&callbacks, 8, 204, NULL);
    expect_status(refused, 503);
    expect_soon(as_staff(shop, "GET /admin/v1/exceptions"), 200,
                "{'data': [{'kind': 'answer_unstored', 'payment_id': '%s'}]}", unlucky.id);

    sql(shop, "ALTER TABLE payment.charge DROP CONSTRAINT damage");
    expect_status(again(refused), 204);
    expect_order(shop, unlucky.order, "paid");
}

SCENARIO(lists_and_the_feed_go_on_past_damaged_rows, OWN_STACK) {
    given_stock(shop, "kettle", 2);
    struct feed_reader reader = feed_reader_from_now(shop);
    const struct order damaged = buyer_orders(shop, "ada", "kettle", 1);
    expect_sql(shop, "t",
               "SELECT max(position) = min(position) AND NOT EXISTS (SELECT FROM orders.event WHERE number IS "
               "NULL) FROM orders.progress WHERE job LIKE '%% events'");
    sql(shop, "UPDATE orders.event SET body = '\\xff' WHERE id = (SELECT max(id) FROM orders.event)");
    const char *document = sql(shop, "SELECT document FROM orders.orders WHERE id = %s", damaged.id);
    const char *rewrite = "SET LOCAL session_replication_role = replica; UPDATE orders.orders SET document = '%s' "
                          "WHERE id = %s";
    sql(shop, rewrite, "\\xff", damaged.id);

    const struct order sound = buyer_orders(shop, "ada", "kettle", 1);
    expect_reply(as_buyer(shop, "ada", "GET /v1/orders"), 200, "{'data': [{'id': '%s'}]}", sound.id);
    expect_text(feed_story_of(shop, &reader, sound), "order.placed");
    sql(shop, rewrite, document, damaged.id);
}
