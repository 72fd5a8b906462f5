/* What is pruned, and what must outlast it. Rows are made old by hand, so these have a stack of their own. */
#include "common/messaging/envelope.h"
#include "tests/support/scenario.h"

#define OWN_STACK "ORDERLY_PAY_WINDOW=16m"

static const char *envelope_id_aged(int64_t age) {
    return text("'\\x%012" PRIx64 "%020d'::bytea", clock_now() - age, 0);
}

static void expect_only_the_younger_stays(const char *table, const char *other_values) {
    const char *old = envelope_id_aged(INBOX_RETENTION + MINUTES(5));
    const char *young = envelope_id_aged(INBOX_RETENTION - MINUTES(5));
    sql(shop, "INSERT INTO %s VALUES (%s %s), (%s %s)", table, old, other_values, young, other_values);
    expect_sql(shop, "t", "SELECT envelope_id = %s FROM %s WHERE envelope_id IN (%s, %s)", young, table, old, young);
}

SCENARIO(inboxes_and_outcomes_of_requests_are_pruned_after_their_time, OWN_STACK) {
    expect_only_the_younger_stays("orders.inbox", "");
    expect_only_the_younger_stays("inventory.inbox", "");
    expect_only_the_younger_stays("payment.inbox", "");
    expect_only_the_younger_stays("timeout.inbox", "");
    expect_only_the_younger_stays("orders.request", ", 0, ''");
}

SCENARIO(a_reader_whose_events_were_pruned_is_told_so_and_can_start_again, OWN_STACK) {
    given_stock(shop, "kettle", 3);
    buyer_orders(shop, "ada", "kettle", 1);
    const char *cursor = text_at(expect_status(as_staff(shop, "GET /admin/v1/events"), 200), "next_cursor");
    buyer_orders(shop, "bob", "kettle", 1);
    const char *last_old = sql(shop, "SELECT max(id) FROM orders.event");
    const struct order kept = buyer_orders(shop, "eve", "kettle", 1);
    sql(shop, "UPDATE orders.event SET at = now() - interval '169 hours' WHERE id <= %s", last_old);
    sql(shop, "UPDATE orders.event SET at = now() - interval '167 hours' WHERE id > %s", last_old);

    expect_soon(as_staff(shop, "GET /admin/v1/events?after=%s", cursor), 410, "{'code': 'cursor_expired'}");
    expect_reply(as_staff(shop, "GET /admin/v1/events"), 200, "{'data': [{'type': 'order.placed', 'order_id': '%s'}]}",
                 kept.id);
}

SCENARIO(a_callback_that_is_repeated_after_it_was_pruned_changes_nothing, OWN_STACK) {
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    const char *payment =
        json_shown(expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200));
    expect_status(calling_back(shop, "event", "{'type': 'payment.updated', 'data': %s}", payment), 204);
    const json_t *before = expect_order(shop, attempt.order, "paid");

    sql(shop, "UPDATE payment.callback SET received_at = now() - interval '8 days'");
    process_is_asked_to_stop(shop, "payment-callback"); /* it prunes when it starts */
    shop_recovers(shop);
    expect_sql(shop, "0", "SELECT count(*) FROM payment.callback");
    expect_status(calling_back(shop, "event", "{'type': 'payment.updated', 'data': %s}", payment), 204);
    expect_promises_kept(shop);
    EXPECT(json_equal(expect_order(shop, attempt.order, "paid"), before));
}
