#include "tests/support/scenario.h"

static struct call *hold_of(struct order order) {
    return as_staff(shop, "GET /admin/v1/orders/%s/hold", order.id);
}

static void staff_redrive(struct order order) {
    expect_reply(staff_posts(shop, order, "redrive {'reason': 'stuck'}"), 200, "{'id': '%s'}", order.id);
}

/* Until dead_letter_is_discarded, whatever writes a row that fails the condition becomes a dead letter. */
static void given_mistake(const char *table, const char *condition) {
    sql(shop, "ALTER TABLE %s ADD CONSTRAINT mistake CHECK (%s) NOT VALID", table, condition);
}

static void dead_letter_is_discarded(const char *table, const char *kind, struct order order) {
    const json_t *page =
        expect_soon(as_staff(shop, "GET /admin/v1/dead-letters?service=%.*s", (int)strcspn(table, "."), table), 200,
                    "{'data': [{'kind': '%s', 'order_id': '%s'}]}", kind, order.id);
    expect_status(as_staff(shop, "POST /admin/v1/dead-letters/%s/discard", text_at(page, "data.0.id")), 200);
    sql(shop, "ALTER TABLE %s DROP CONSTRAINT mistake", table);
}

SCENARIO(a_redrive_brings_a_lost_payment_to_its_order_and_a_lost_sale_to_its_hold) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    given_mistake("orders.orders", "status <> 'paid'");
    provider_charges(buyer_starts_paying(shop, order));
    dead_letter_is_discarded("orders.orders", "AttemptReport", order);
    expect_order_like(shop, order, "{'status': 'paying', 'payments': [{'created_at': '*', 'ended_at': null}]}");

    given_mistake("inventory.hold", "state <> 'sold'");
    staff_redrive(order);
    expect_order_like(shop, order, "{'status': 'paid', 'payments': [{'ended_at': '*'}]}");
    dead_letter_is_discarded("inventory.hold", "SettleStock", order);
    expect_reply(hold_of(order), 200, "{'lines': [{'sku': '$kettle', 'state': 'held', 'quantity': 1}]}");

    staff_redrive(order);
    expect_soon(hold_of(order), 200, "{'order_id': '%s', 'lines': [{'state': 'sold'}]}", order.id);
}

SCENARIO(a_redrive_does_not_pay_an_order_with_a_charge_that_has_gone_back) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    given_mistake("orders.orders", "status <> 'paid'");
    provider_charges(buyer_starts_paying(shop, order));
    dead_letter_is_discarded("orders.orders", "AttemptReport", order);
    sql(shop,
        "INSERT INTO payment.refund (id, order_id, payment_id, provider, reference, amount, currency, is_automatic,"
        " status, due_at) SELECT 'forgotten', order_id, payment_id, provider, reference, amount, currency, false,"
        " 'succeeded', NULL FROM payment.charge WHERE order_id = %s",
        order.id);
    staff_redrive(order);
    expect_sql(shop, "0", "SELECT count(*) FROM (TABLE orders.outbox UNION ALL TABLE payment.outbox) AS envelope");
    expect_order(shop, order, "paying");

    sql(shop, "DELETE FROM payment.refund WHERE id = 'forgotten'");
    staff_redrive(order);
    expect_order(shop, order, "paid");
}

SCENARIO(a_redrive_sets_a_lost_timer_and_opens_and_closes_an_attempt) {
    given_stock(shop, "kettle", 1);
    expect_promises_kept(shop);
    given_mistake("timeout.timer", "false");
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    dead_letter_is_discarded("timeout.timer", "SetTimer", order);
    const char *last_timer = sql(shop, "SELECT coalesce(max(id), 0) FROM timeout.timer");

    given_mistake("payment.attempt", "false");
    expect_status(with_header("Prefer: wait=0", buyer_posts(shop, order, "payments {'provider': 'sandbox'}")), 503);
    dead_letter_is_discarded("payment.attempt", "OpenAttempt", order);
    staff_redrive(order);
    expect_order_like(shop, order, "{'payments': [{'pay_url': '*'}]}");
    expect_sql(shop, "1", "SELECT count(*) FROM timeout.timer WHERE id > %s", last_timer);

    given_mistake("payment.attempt", text("order_id <> %s OR close_requested_at IS NULL", order.id));
    expect_status(buyer_posts(shop, order, "cancel"), 202);
    dead_letter_is_discarded("payment.attempt", "CloseAttempt", order);
    staff_redrive(order);
    expect_order_like(shop, order, "{'status': 'cancelled', 'payments': [{'status': 'closed'}]}");
}

SCENARIO(a_redrive_sends_a_lost_refund_and_fetches_its_lost_outcome) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    given_mistake("payment.refund", "false");
    expect_reply(refunding(shop, order, "{'reason': 'broken', 'restock': true}"), 201, "{'ended_at': null}");
    dead_letter_is_discarded("payment.refund", "SendRefund", order);

    given_mistake("orders.orders", "status <> 'refunded'");
    staff_redrive(order);
    dead_letter_is_discarded("orders.orders", "RefundReport", order);
    staff_redrive(order);
    expect_order_like(shop, order, "{'status': 'refunded', 'refunds': [{'ended_at': '*'}]}");
    expect_soon(hold_of(order), 200, "{'lines': [{'state': 'sold', 'restocked': 1}]}");
    expect_money(shop, order, 1000, 1000);
}

static struct order newest_order(const char *status) {
    const json_t *page = expect_soon(as_staff(shop, "GET /admin/v1/orders?buyer=$zed&status=%s&limit=1", status), 200,
                                     "{'data': [{'id': '*'}]}");
    return order_from(value_at(page, "data.0"));
}

SCENARIO(redrives_and_rechecks_change_nothing_about_healthy_orders) {
    given_sku(shop, "kettle", 20, "{'seller': 'north', 'limit_per_buyer': 5}");
    given_sku(shop, "gift", 1, "{'price': 0}");
    expect_problem(ordering_with(shop, "zed", "{'lines': [{'sku': '$kettle', 'quantity': 1}], 'expected_total': 1}"),
                   409, "price_changed");
    const struct attempt twice = buyer_pays(shop, buyer_orders(shop, "ada", "kettle", 1));
    const struct order cancelled = buyer_orders(shop, "bob", "kettle", 1);
    const struct order shipped = given_paid_order(shop, "cy", "kettle", 2);
    const struct order refunded = given_paid_order(shop, "dee", "kettle", 1);
    const struct order orders[] = {
        newest_order("rejected"),
        buyer_orders(shop, "eve", "kettle", 1),
        buyer_starts_paying(shop, buyer_orders(shop, "fay", "kettle", 1)).order,
        buyer_orders(shop, "gus", "gift", 1),
        twice.order,
        cancelled,
        shipped,
        refunded,
    };
    expect_status(at_the_provider(twice, "{'outcome': 'succeeded', 'force': true}"), 200);
    buyer_cancels(shop, cancelled);
    staff_ship(shop, shipped);
    expect_status(
        refunding(shop, shipped, "{'reason': 'dent', 'restock': true, 'lines': [{'sku': '$kettle', 'quantity': 1}]}"),
        201);
    expect_status(refunding(shop, refunded, "{'reason': 'dent'}"), 201);
    expect_order_like(shop, twice.order, "{'refunds': [{'status': 'succeeded'}]}");
    expect_promises_kept(shop);

    const char *state = "SELECT (SELECT sum(version) FROM orders.orders), (SELECT sum(event_count) FROM orders.event),"
                        " (SELECT (available, reserved, sold) FROM inventory.sku WHERE sku = '$kettle')";
    const char *before = sql(shop, "%s", state);
    const int64_t reports = shop_metric(shop, "payment-callback", "orderly_attempt_reports_total");
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(orders); i++) {
        staff_redrive(orders[i % G_N_ELEMENTS(orders)]);
        expect_status(staff_posts(shop, orders[i % G_N_ELEMENTS(orders)], "recheck {'reason': 'unsure'}"), 200);
    }
    expect_promises_kept(shop);
    expect_sql(shop, before, "%s", state);
    expect_number(shop_metric(shop, "payment-callback", "orderly_attempt_reports_total"), reports);
}

/* Leaves the provider unasked about the order for a day. */
static void next_call_is_put_off(const char *table, struct order order) {
    expect_sql(shop, order.id,
               "UPDATE payment.%s SET due_at = now() + '1 day' WHERE order_id = %s AND calls > 0 AND NOT is_leased"
               " RETURNING order_id",
               table, order.id);
}

SCENARIO(a_recheck_finds_a_payment_and_a_refund_whose_callbacks_were_lost) {
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    const struct order order = attempt.order;
    next_call_is_put_off("attempt", order);
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    expect_reply(staff_posts(shop, order, "recheck {'reason': 'she has a receipt'}"), 200, "{'status': 'paying'}");
    expect_order(shop, order, "paid");

    provider_has_faults(shop, "{'refunds': 'pending'}");
    expect_status(refunding(shop, order, "{'reason': 'broken'}"), 201);
    next_call_is_put_off("refund", order);
    provider_has_faults(shop, "{'refund_callbacks': 0}");
    expect_reply(staff_posts(shop, order, "recheck {'reason': 'slow'}"), 200, "{'status': 'refunding'}");
    expect_order(shop, order, "refunded");
    provider_recovers(shop);
}

#define FORCE_CLOSE "cancel {'reason': 'stuck', 'force': true}"

SCENARIO(force_closing_an_order_that_waits_for_inventory_refuses_its_buyer) {
    given_stock(shop, "kettle", 1);
    process_freezes(shop, "inventory");
    struct call *placing = started(ordering(shop, "zed", "kettle", 1));
    const struct order order = newest_order("reserving");
    expect_reply(staff_posts(shop, order, "redrive {'reason': 'slow'}"), 200, "{'status': 'reserving'}");
    expect_reply(staff_posts(shop, order, FORCE_CLOSE), 200, "{'status': 'rejected'}");
    expect_problem(placing, 409, "request_expired");
    process_thaws(shop, "inventory");
    expect_soon(hold_of(order), 200, "{'lines': [{'state': 'released'}]}");
    expect_reply(staff_posts(shop, order, FORCE_CLOSE), 200, "{'status': 'rejected'}");
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(force_closing_frees_the_units_of_a_cancelled_order_but_not_of_a_paid_one) {
    given_stock(shop, "kettle", 2);
    const struct order paid = given_paid_order(shop, "ada", "kettle", 1);
    const json_t *refusal = expect_problem(staff_posts(shop, paid, FORCE_CLOSE), 409, "illegal_transition");
    EXPECT(strstr(text_at(refusal, "detail"), "Refund it instead"));

    const struct order order = buyer_orders(shop, "bob", "kettle", 1);
    given_mistake("inventory.hold", "state <> 'released'");
    buyer_cancels(shop, order);
    dead_letter_is_discarded("inventory.hold", "SettleStock", order);
    expect_stock(shop, "kettle", .reserved = 1, .sold = 1);
    expect_reply(staff_posts(shop, order, FORCE_CLOSE), 200, "{'status': 'cancelled', 'cancel_reason': 'buyer'}");
    expect_stock(shop, "kettle", .available = 1, .sold = 1);
}

SCENARIO(a_remedy_needs_a_reason_and_an_order) {
    expect_invalid(as_staff(shop, "POST /admin/v1/orders/1/redrive {}"), "reason");
    expect_invalid(as_staff(shop, "POST /admin/v1/orders/1/recheck {'reason': ''}"), "reason");
    expect_problem(as_staff(shop, "POST /admin/v1/orders/1/redrive {'reason': 'stuck'}"), 404, "not_found");
    expect_problem(as_staff(shop, "GET /admin/v1/orders/x/audit"), 404, "not_found");
    expect_reply(as_staff(shop, "GET /admin/v1/orders/1/hold"), 200, "{'lines': []}");
}
