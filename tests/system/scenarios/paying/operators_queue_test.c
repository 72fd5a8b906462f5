#include "tests/support/scenario.h"

static json_t *entries(const char *status, struct order order) {
    return those_like(whole_list(as_staff(shop, "GET /admin/v1/exceptions?limit=1&status=%s", status)),
                      "{'order_id': '%s'}", order.id);
}

SCENARIO(a_failed_automatic_refund_waits_for_an_operator_to_resolve_it) {
    given_stock(shop, "kettle", 1);
    const struct attempt attempt = buyer_pays(shop, buyer_orders(shop, "ada", "kettle", 1));
    provider_has_faults(shop, "{'refunds': 'failed'}");
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'force': true}"), 200);
    const json_t *entry = expect_exception(shop, attempt.order);
    expect_like(entry,
                "{'kind': 'refund_failed', 'amount': 1000, 'currency': 'USD', 'detail': '*', 'resolved_at': null}");

    const char *resolve = "POST /admin/v1/exceptions/%s/resolve {'resolution': 'sent by bank transfer'}";
    for (int repeat = 0; repeat < 2; repeat++)
        expect_reply(as_staff(shop, resolve, text_at(entry, "id")), 200,
                     "{'status': 'resolved', 'resolution': 'sent by bank transfer', 'resolved_by': '*'}");
    expect_like(entries("open", attempt.order), "[]");
    expect_like(entries("resolved", attempt.order), "[{'resolved_at': '*'}]");
    expect_problem(as_staff(shop, resolve, "999999999"), 404, "not_found");
}

SCENARIO(a_refund_that_needs_a_person_is_queued_and_finishes_later) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    provider_has_faults(shop, "{'refunds': 'needs_attention'}");
    const json_t *refund = expect_status(refunding(shop, order, "{'reason': 'returned'}"), 201);
    expect_like(expect_exception(shop, order), "{'kind': 'refund_needs_attention', 'refund_id': '%s'}",
                text_at(refund, "id"));
    expect_order_like(shop, order, "{'status': 'refunding', 'refunds': [{'status': 'pending'}]}");

    provider_recovers(shop);
    expect_order(shop, order, "refunded");
}

SCENARIO(a_refund_that_bounces_is_queued) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    const json_t *refund = expect_status(refunding(shop, order, "{'amount': 300, 'reason': 'dented'}"), 201);
    expect_order_like(shop, order, "{'refunded_total': 300}");
    expect_status(to_sandbox(shop, "POST /refunds/%s/bounce", text_at(refund, "id")), 200);
    expect_like(expect_exception(shop, order), "{'kind': 'refund_bounced', 'amount': 300}");
    expect_order_like(shop, order, "{'refunds': [{'status': 'bounced'}]}");
}
