#include "tests/support/scenario.h"

static struct attempt given_attempt(void) {
    given_stock(shop, "kettle", 1);
    return buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
}

static struct call *claiming_payment_of(struct attempt attempt) {
    return calling_back(shop, "claim",
                        "{'type': 'payment.updated', 'data': {'id': '%s', 'status': 'succeeded',"
                        " 'charges': [{'reference': 'ch_forged', 'amount': 1000, 'currency': 'USD'}]}}",
                        attempt.id);
}

SCENARIO(a_callback_without_the_right_signature_pays_nothing) {
    const struct attempt attempt = given_attempt();
    const char *stored = sql(shop, "SELECT count(*) FROM payment.callback");
    expect_problem(with_header("webhook-signature:", claiming_payment_of(attempt)), 401, "unauthenticated");
    expect_problem(with_header("webhook-id: another", claiming_payment_of(attempt)), 401, "unauthenticated");
    expect_problem(with_header("webhook-timestamp: 1700000000", claiming_payment_of(attempt)), 401, "unauthenticated");
    const char *claim = claiming_payment_of(attempt)->body;
    expect_problem(with_raw_body(claim, strlen(claim), calling_back(shop, "claim", "{'type': 'ping'}")), 401,
                   "unauthenticated");

    expect_promises_kept(shop);
    expect_order(shop, attempt.order, "paying");
    expect_text(sql(shop, "SELECT count(*) FROM payment.callback"), stored);
}

SCENARIO(an_acknowledged_callback_survives_the_death_of_its_receiver) {
    const struct attempt attempt = given_attempt();
    provider_has_faults(shop, "{'down': true}"); /* so that no query can make up for a lost callback */
    const json_t *payment = expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    process_freezes(shop, "nats");
    expect_status(calling_back(shop, "event", "{'type': 'payment.updated', 'data': %s}", json_shown(payment)), 204);
    process_is_killed(shop, "payment-callback");
    process_is_killed(shop, "nats");
    shop_recovers(shop);
    expect_order(shop, attempt.order, "paid");
}

SCENARIO(a_failure_reported_after_the_payment_changes_nothing) {
    const struct attempt attempt = given_attempt();
    provider_charges(attempt);
    const json_t *before = expect_order(shop, attempt.order, "paid");
    const char *event = "{'type': 'payment.updated', 'data': {'id': '%s', 'status': '%s'}}";
    expect_status(calling_back(shop, "first", event, attempt.id, "failed"), 204);
    expect_status(calling_back(shop, "second", event, attempt.id, "closed"), 204);
    expect_promises_kept(shop);
    EXPECT(json_equal(expect_order(shop, attempt.order, "paid"), before));
}

SCENARIO(a_refund_that_is_answered_and_called_back_twice_is_one_refund) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    provider_has_faults(shop, "{'refund_callbacks': 2}");
    const json_t *refund = expect_status(refunding(shop, order, "{'amount': 300, 'reason': 'dented'}"), 201);
    expect_order_like(shop, order, "{'refunded_total': 300}");
    expect_status(calling_back(shop, "once_more",
                               "{'type': 'refund.updated', 'data': {'id': '%s', 'status': 'succeeded'}}",
                               text_at(refund, "id")),
                  204);

    expect_promises_kept(shop);
    expect_order_like(shop, order, "{'refunded_total': 300, 'refunds': [{'status': 'succeeded'}]}");
    expect_reply(to_sandbox(shop, "GET /refunds?order_id=%s", order.id), 200, "{'data': [{'amount': 300}]}");
}
