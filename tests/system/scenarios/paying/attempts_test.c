#include "tests/support/scenario.h"

#define BACKUP_KEY "the-api-key-of-the-backup-provider"
#define BACKUP_SECRET "whsec_dGhlIHdlYmhvb2sgc2VjcmV0IG9mIHRoZSBiYWNrdXA="
#define WITH_BACKUP_PROVIDER                                                                                           \
    "ORDERLY_PROVIDERS=backup ORDERLY_PROVIDER_BACKUP_URL=http://127.0.0.1:{spare_port}"                               \
    " ORDERLY_PROVIDER_BACKUP_API_KEY=" BACKUP_KEY " ORDERLY_PROVIDER_BACKUP_WEBHOOK_SECRET=" BACKUP_SECRET

static struct order given_unpaid_order(void) {
    given_stock(shop, "kettle", 1);
    return buyer_orders(shop, "ada", "kettle", 1);
}

SCENARIO(a_buyer_pays_at_the_provider_and_the_units_are_sold) {
    const struct order order = given_unpaid_order();
    expect_reply(buyer_posts(shop, order, "payments {'provider': 'sandbox'}"), 201,
                 "{'id': '*', 'provider': 'sandbox', 'action': 'redirect', 'pay_url': '*'}");
    expect_order(shop, order, "paying");

    const struct attempt attempt = buyer_pays(shop, order);
    expect_order_like(shop, order,
                      "{'paid_at': '*', 'payments': [{'id': '%s', 'provider': 'sandbox', 'status': 'succeeded',"
                      " 'amount': 1000, 'reference': '*'}]}",
                      attempt.id);
    expect_history(shop, order, "reserving pending_payment paying paid");
    expect_stock(shop, "kettle", .sold = 1);
}

SCENARIO(a_provider_that_is_not_on_offer_is_refused) {
    const struct order order = given_unpaid_order();
    expect_invalid(buyer_posts(shop, order, "payments {'provider': 'pigeon'}"), "provider");
    expect_history(shop, order, "reserving pending_payment");
}

SCENARIO(a_declined_buyer_can_try_again) {
    const struct attempt declined = buyer_starts_paying(shop, given_unpaid_order());
    expect_status(at_the_provider(declined, "{'outcome': 'failed'}"), 200);
    expect_order(shop, declined.order, "pending_payment");
    expect_stock(shop, "kettle", .reserved = 1);

    buyer_pays(shop, declined.order);
    expect_order_like(shop, declined.order, "{'payments': [{'status': 'failed'}, {'status': 'succeeded'}]}");
}

SCENARIO(two_tabs_share_one_attempt_and_a_second_charge_is_refunded) {
    const struct order order = given_unpaid_order();
    struct burst tabs = {0};
    for (int i = 0; i < 2; i++)
        burst_add(&tabs, buyer_posts(shop, order, "payments {'provider': 'sandbox'}"));
    const json_t *attempts = expect_replies(&tabs, 2, 201, NULL);
    expect_text(text_at(attempts, "0.pay_url"), text_at(attempts, "1.pay_url"));
    expect_reply(to_sandbox(shop, "GET /payments?order_id=%s", order.id), 200, "{'data': [{}]}");

    const struct attempt attempt = buyer_pays(shop, order);
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'force': true}"), 200);
    expect_money(shop, order, 2000, 1000);
    expect_order_like(shop, order,
                      "{'status': 'paid', 'refunded_total': 0, 'payments': [{}, {}],"
                      " 'refunds': [{'amount': 1000, 'automatic': true, 'status': 'succeeded'}]}");
    expect_stock(shop, "kettle", .sold = 1);

    expect_reply(refunding(shop, order, "{'reason': 'returned'}"), 201, "{'amount': 1000}");
    expect_money(shop, order, 2000, 2000);
}

SCENARIO(a_callback_that_overtakes_the_answer_to_our_create_pays_once) {
    const struct order order = given_unpaid_order();
    provider_has_faults(shop, "{'latency_ms': 600000}");
    struct call *start = started(buyer_posts(shop, order, "payments {'provider': 'sandbox'}"));
    const json_t *created = expect_soon(to_sandbox(shop, "GET /payments?order_id=%s", order.id), 200, "{'data': [{}]}");
    provider_charges((struct attempt){.pay_url = text_at(created, "data.0.pay_url")});
    expect_order(shop, order, "paid");

    provider_recovers(shop);
    EXPECT(finished(start)->status == 201 || start->status == 409);
    expect_promises_kept(shop);
    expect_order_like(shop, order, "{'status': 'paid', 'payments': [{'status': 'succeeded'}], 'refunds': []}");
    expect_history(shop, order, "reserving pending_payment paying paid");
}

SCENARIO(a_lost_answer_to_our_create_opens_no_second_attempt) {
    const struct order order = given_unpaid_order();
    provider_has_faults(shop, "{'lose_replies': 1}");
    struct call *start = started(buyer_posts(shop, order, "payments {'provider': 'sandbox'}"));
    expect_soon(to_sandbox(shop, "GET /payments?order_id=%s", order.id), 200, "{'data': [{}]}");
    provider_recovers(shop);
    expect_status(start, 201);
    buyer_pays(shop, order);
    expect_reply(to_sandbox(shop, "GET /payments?order_id=%s", order.id), 200, "{'data': [{}]}");
}

SCENARIO(cancelling_while_paying_waits_for_the_provider_to_close) {
    const struct attempt attempt = buyer_starts_paying(shop, given_unpaid_order());
    provider_has_faults(shop, "{'down': true}");
    expect_reply(buyer_posts(shop, attempt.order, "cancel"), 202, "{'status': 'paying', 'cancel_requested_at': '*'}");
    expect_stock(shop, "kettle", .reserved = 1);

    provider_recovers(shop);
    expect_order_like(shop, attempt.order, "{'status': 'cancelled', 'cancel_reason': 'buyer'}");
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded'}"), 409);
    expect_stock(shop, "kettle", .available = 1);
}

SCENARIO(a_cancel_that_finds_the_attempt_paid_leaves_a_paid_order) {
    const struct attempt attempt = buyer_starts_paying(shop, given_unpaid_order());
    provider_has_faults(shop, "{'down': true}");
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    expect_status(buyer_posts(shop, attempt.order, "cancel"), 202);
    provider_recovers(shop);
    expect_history(shop, attempt.order, "reserving pending_payment paying paid");
    expect_order_like(shop, attempt.order, "{'cancel_reason': null, 'refunds': []}");
}

SCENARIO(an_operator_forces_a_cancel_and_money_found_later_is_refunded) {
    const struct attempt attempt = buyer_starts_paying(shop, given_unpaid_order());
    provider_has_faults(shop, "{'down': true}");
    expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    expect_reply(staff_posts(shop, attempt.order, "cancel {'reason': 'stuck', 'force': true}"), 200,
                 "{'status': 'cancelled', 'cancel_reason': 'operator'}");
    expect_stock(shop, "kettle", .available = 1);

    provider_recovers(shop);
    expect_money(shop, attempt.order, 1000, 1000);
    expect_order(shop, attempt.order, "cancelled");
}

/* A second sandbox. Returns its URL. */
static const char *given_backup_provider(void) {
    const char *address = text("127.0.0.1:%d", shop->stack->spare_port), *url = text("http://%s", address);
    const char *settings[] = {
        text("ORDERLY_SANDBOX_LISTEN=%s", address),
        text("ORDERLY_SANDBOX_URL=%s", url),
        text("ORDERLY_SANDBOX_DIR=%s", shop->stack->folder),
        text("ORDERLY_SANDBOX_CALLBACK_URL=%s/callbacks/backup", shop_fact(shop, "callback_url")),
        "ORDERLY_SANDBOX_API_KEY=" BACKUP_KEY,
        "ORDERLY_SANDBOX_WEBHOOK_SECRET=" BACKUP_SECRET,
        "ORDERLY_LOG_LEVEL=warning",
        NULL,
    };
    program_starts((struct command){.program = ORDERLY_BIN_DIR "/orderly-sandbox", .settings = settings});
    EVENTUALLY(finished(call_to(url, "GET /readyz"))->status == 200, "the backup provider did not start");
    return url;
}

SCENARIO(a_late_report_of_an_abandoned_attempt_changes_nothing, WITH_BACKUP_PROVIDER) {
    const char *backup = given_backup_provider();
    const struct order order = given_unpaid_order();
    const json_t *first = expect_status(buyer_posts(shop, order, "payments {'provider': 'backup'}"), 201);
    const struct attempt abandoned = {text_at(first, "id"), text_at(first, "pay_url"), order};
    buyer_pays(shop, order);
    expect_soon(call_to(backup, "GET /payments"), 200, "{'data': [{'status': 'closed'}]}");
    staff_ship(shop, order);
    const json_t *before = expect_order_like(
        shop, order,
        "{'payments': [{'provider': 'backup', 'status': 'closed'}, {'provider': 'sandbox', 'status': 'succeeded'}]}");

    const char *callbacks = sql(shop, "SELECT count(*) + 2 FROM payment.callback");
    expect_status(at_the_provider(abandoned, "{'outcome': 'failed', 'force': true}"), 200);
    expect_status(at_the_provider(abandoned, "{'outcome': 'closed', 'force': true}"), 200);
    expect_sql(shop, "t", "SELECT count(*) >= %s FROM payment.callback", callbacks);
    expect_promises_kept(shop);
    EXPECT(json_equal(expect_order(shop, order, "shipped"), before));
}
