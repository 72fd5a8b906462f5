/* What is pruned, and what must outlast it. Rows are made old by hand, so these have a stack of their own. */
#include "common/domain/addresses.h"
#include "common/domain/ids.h"
#include "common/messaging/envelope.h"
#include "tests/support/broker.h"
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

SCENARIO(rejected_orders_are_pruned_and_a_late_hold_for_one_is_released, OWN_STACK) {
    given_stock(shop, "kettle", 1);
    const uint64_t old = order_id_make(clock_now() - HOURS(25), 0, 0),
                   young = order_id_make(clock_now() - HOURS(23), 0, 0);
    const char *add = "SET LOCAL session_replication_role = replica; INSERT INTO orders.orders (id, version, status, "
                      "buyer, document) VALUES (%" PRIu64 ", 2, 'rejected', 'ada', '')";
    sql(shop, add, young);
    sql(shop, add, old);
    sql(shop, "UPDATE orders.progress SET position = 0 WHERE job = 'prune rejected'");
    expect_sql(shop, text("%" PRIu64, young), "SELECT id FROM orders.orders WHERE status = 'rejected'");
    sql(shop, "DELETE FROM orders.orders WHERE id = %" PRIu64, young);

    HoldStock *late = PB_NEW(story_arena, HoldStock, .order_id = old, .buyer = own("ada"));
    PB_ADD(story_arena, late, lines, PB_NEW(story_arena, Line, .sku = own("kettle"), .quantity = 1));
    struct envelope_writer envelope = new_envelope();
    envelope_add(&envelope, pb_choose(PB_NEW(story_arena, Item), late));
    broker_carries(shop, INVENTORY_QUEUE, envelope.packed);
    expect_sql(shop, "released", "SELECT state FROM inventory.hold WHERE order_id = %" PRIu64, old);
    expect_stock(shop, "kettle", .available = 1);
}
