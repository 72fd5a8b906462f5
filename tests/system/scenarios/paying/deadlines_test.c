#include "tests/support/scenario.h"

/* Long enough to start paying on a busy machine. */
#define SHORT_WINDOW "{'pay_window': '2s'}"
#define HASTY_SHOP "ORDERLY_PAY_WINDOW=300ms ORDERLY_CLOSE_GRACE=1s"

static struct attempt given_attempt_with_little_time(void) {
    given_sku(shop, "kettle", 1, SHORT_WINDOW);
    return buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
}

SCENARIO(an_unpaid_order_expires_after_the_default_window, HASTY_SHOP) {
    given_stock(shop, "kettle", 1);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    expect_order_like(shop, order, "{'status': 'cancelled', 'cancel_reason': 'timeout'}");
    expect_history(shop, order, "reserving pending_payment cancelled");
    expect_stock(shop, "kettle", .available = 1);
    expect_problem(buyer_posts(shop, order, "payments {'provider': 'sandbox'}"), 409, "illegal_transition");
}

SCENARIO(a_silent_provider_is_given_up_on_after_the_grace, HASTY_SHOP) {
    const struct attempt attempt = given_attempt_with_little_time();
    provider_has_faults(shop, "{'down': true}");
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    const json_t *shown = expect_order_like(shop, attempt.order, "{'status': 'cancelled', 'cancel_reason': 'timeout'}");
    EXPECT(clock_now() >= time_at(shown, "expires_at") + SECONDS(1));
    expect_stock(shop, "kettle", .available = 1);

    provider_recovers(shop);
    expect_money(shop, attempt.order, 1000, 1000);
}

SCENARIO(an_attempt_that_the_buyer_walked_away_from_is_closed_and_its_stock_returns) {
    const struct attempt attempt = given_attempt_with_little_time();
    expect_order_like(shop, attempt.order,
                      "{'status': 'cancelled', 'cancel_reason': 'timeout', 'payments': [{'status': 'closed'}]}");
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded'}"), 409);
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(a_payment_whose_callback_is_lost_is_found_at_the_deadline) {
    const struct attempt attempt = given_attempt_with_little_time();
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    expect_history(shop, attempt.order, "reserving pending_payment paying paid");
    expect_stock(shop, "kettle", .sold = 1);
}

SCENARIO(an_order_is_not_cancelled_while_its_provider_is_down) {
    const struct attempt attempt = given_attempt_with_little_time();
    provider_has_faults(shop, "{'down': true}");
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    expect_order_like(shop, attempt.order, "{'status': 'paying', 'cancel_requested_at': '*'}");

    given_sku(shop, "hourglass", 1, "{'pay_window': '1s'}");
    expect_order(shop, buyer_orders(shop, "bob", "hourglass", 1), "cancelled");
    expect_stock(shop, "kettle", .reserved = 1);

    provider_recovers(shop);
    expect_history(shop, attempt.order, "reserving pending_payment paying paid");
    expect_money(shop, attempt.order, 1000, 0);
}

SCENARIO(one_callback_delivered_twenty_times_at_the_deadline_pays_once) {
    const struct attempt attempt = given_attempt_with_little_time();
    const json_t *payment = expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    struct burst deliveries = {0};
    for (int i = 0; i < 20; i++)
        burst_add(&deliveries,
                  calling_back(shop, "event", "{'type': 'payment.updated', 'data': %s}", json_shown(payment)));
    clock_reaches(time_at(expect_order_like(shop, attempt.order, "{}"), "expires_at"));
    expect_replies(&deliveries, 20, 204, NULL);

    expect_promises_kept(shop);
    expect_history(shop, attempt.order, "reserving pending_payment paying paid");
    expect_stock(shop, "kettle", .sold = 1);
    expect_money(shop, attempt.order, 1000, 0);
}

SCENARIO(money_that_arrives_after_its_unit_was_resold_is_refunded_once) {
    const struct attempt late = given_attempt_with_little_time();
    expect_order(shop, late.order, "cancelled");
    staff_edit_sku(shop, "kettle", "{'pay_window': '15m'}");
    buyer_pays(shop, order_from(expect_soon(ordering(shop, "bob", "kettle", 1), 201, "{}")));

    expect_status(at_the_provider(late, "{'outcome': 'succeeded', 'force': true, 'callbacks': 2}"), 200);
    expect_money(shop, late.order, 1000, 1000);
    expect_promises_kept(shop);
    expect_order_like(shop, late.order,
                      "{'status': 'cancelled', 'refunded_total': 0, 'payments': [{'status': 'succeeded'}],"
                      " 'refunds': [{'amount': 1000, 'automatic': true, 'status': 'succeeded'}]}");
    expect_stock(shop, "kettle", .sold = 1);
}

SCENARIO(payments_that_race_their_cancels_end_paid_or_unpaid_but_never_both) {
    enum { ORDERS = 30 };
    given_stock(shop, "kettle", ORDERS);
    struct attempt attempts[ORDERS];
    struct burst race = {0};
    for (int i = 0; i < ORDERS; i++) {
        attempts[i] = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
        started(buyer_posts(shop, attempts[i].order, "cancel"));
        calls_proceed_for(i % 10); /* spreads the payments over the time that a close takes */
        burst_add(&race, started(at_the_provider(attempts[i], "{'outcome': 'succeeded'}")));
    }
    int paid = 0;
    for (int i = 0; i < ORDERS; i++) {
        const bool charged = finished(race.at[i])->status == 200;
        expect_order_like(shop, attempts[i].order, "{'status': '%s', 'refunds': []}", charged ? "paid" : "cancelled");
        paid += charged;
    }
    expect_stock(shop, "kettle", .available = ORDERS - paid, .sold = paid);
}
