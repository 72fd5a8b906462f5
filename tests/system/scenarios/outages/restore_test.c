/* docs/servers.md's backup and restore, and what it says of the time between them. */
#include "tests/support/broker.h"
#include "tests/support/scenario.h"

/* A stack of their own, because they turn back its time. */
#define APART "ORDERLY_LOG_LEVEL=info"

static const char *const services[] = {"gateway", "order", "inventory", "payment-callback", "timeout"};

enum { BACKUP_STEPS = 1, RESTORE_STEPS = 2 };

/* As the page has its reader do it, with the tools of the running server's release. */
static void administrator_runs(const char *script) {
    g_autofree char *server = NULL;
    EXPECT(g_file_get_contents(text("/proc/%d/cmdline", stack_pid_of(shop->stack, "postgres")), &server, NULL, NULL));
    g_autofree char *tools = g_path_get_dirname(server);
    const PGconn *session = database_session(shop);
    const char *const *settings =
        WORDS(text("PATH=%s:/usr/bin", tools), text("PGHOST=%s", PQhost(session)), text("PGPORT=%s", PQport(session)),
              text("PGUSER=%s", PQuser(session)), text("PGPASSWORD=%s", PQpass(session)));
    const char *whole =
        text("orderly() { '" ORDERLY_BIN_DIR "/orderly' \"$@\" --dir '%s'; }\n%s", shop->stack->dir, script);
    expect_success(RUN(WORDS("-euc", whole), settings, "/bin/bash", shop->stack->folder));
}

static void backup_is_taken(void) {
    administrator_runs(shell_block("docs/servers.md", BACKUP_STEPS));
}

static void services_freeze(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) /* `up` would replace stopped ones at once */
        process_freezes(shop, services[i]);
}

static void services_restart(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        process_is_killed(shop, services[i]);
    shop_recovers(shop);
}

static void backup_is_restored_beside_an_empty_broker(void) {
    services_freeze();
    administrator_runs(shell_block("docs/servers.md", RESTORE_STEPS));
    broker_loses_its_disk(shop);
    services_restart();
}

/* Leaves the services frozen. */
static void one_schema_is_restored(const char *schema) {
    services_freeze();
    sql(shop, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'orderly_%s'", schema);
    sql(shop,
        "SET client_min_messages = warning; DROP SCHEMA %1$s CASCADE; CREATE SCHEMA %1$s AUTHORIZATION orderly_%1$s",
        schema);
    administrator_runs(text("pg_restore --schema=%s --exit-on-error --dbname=orderly orderly.dump", schema));
}

static void expect_loss_noticed(const char *service, const char *schema) {
    EVENTUALLY(shop_metric(shop, service, text("orderly_database_gone_back{database=\"%s\"}", schema)) > 0,
               "%s has not noticed its loss", service);
}

static void provider_repeats_its_callback(struct attempt attempt, const json_t *payment) {
    expect_status(calling_back(shop, attempt.id, "{'type': 'payment.updated', 'data': %s}", json_shown(payment)), 204);
}

SCENARIO(a_backup_taken_amid_a_sale_carries_on_with_an_empty_broker, APART) {
    given_stock(shop, "kettle", 10);
    struct call *request = ordering(shop, "ada", "kettle", 1);
    const struct order paid = placed(request), cancelled = buyer_orders(shop, "bob", "kettle", 2);
    const struct attempt open = buyer_starts_paying(shop, buyer_orders(shop, "cy", "kettle", 3));
    process_freezes(shop, "inventory");
    buyer_pays(shop, paid);
    buyer_cancels(shop, cancelled);
    EXPECT(strcmp(sql(shop, "SELECT count(*) FROM orders.outbox WHERE queue = 'inventory'"), "0") != 0);
    backup_is_taken();

    process_thaws(shop, "inventory");
    provider_charges(open);
    expect_order(shop, open.order, "paid");
    const struct order forgotten = buyer_orders(shop, "dee", "kettle", 1);
    backup_is_restored_beside_an_empty_broker();

    expect_order(shop, open.order, "paid"); /* the provider is asked again */
    expect_stock(shop, "kettle", .available = 6, .sold = 4);
    expect_problem(as_staff(shop, "GET /admin/v1/orders/%s", forgotten.id), 404, "not_found");
    expect_reply(again(request), 201, "{'id': '%s', 'status': 'paid'}", paid.id);
    given_paid_order(shop, "eve", "kettle", 1);
}

SCENARIO(money_for_an_order_that_a_restore_forgot_is_queued_once_the_provider_repeats_itself, APART) {
    given_stock(shop, "kettle", 1);
    backup_is_taken();
    const struct attempt attempt = buyer_starts_paying(shop, buyer_orders(shop, "ada", "kettle", 1));
    const json_t *payment = expect_status(at_the_provider(attempt, "{'outcome': 'succeeded', 'callbacks': 0}"), 200);
    provider_repeats_its_callback(attempt, payment);
    expect_stock(shop, "kettle", .sold = 1);
    backup_is_restored_beside_an_empty_broker();

    expect_stock(shop, "kettle", .available = 1);
    expect_money(shop, attempt.order, 1000, 0);
    expect_reply(as_staff(shop, "GET /admin/v1/exceptions"), 200, "{'data': []}");
    provider_repeats_its_callback(attempt, payment);
    expect_soon(as_staff(shop, "GET /admin/v1/exceptions"), 200,
                "{'data': [{'kind': 'unknown_payment', 'payment_id': '%s', 'amount': 1000}]}", attempt.id);
}

SCENARIO(a_refund_that_a_restore_forgot_is_not_paid_twice_when_repeated, APART) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_paid_order(shop, "ada", "kettle", 1);
    backup_is_taken();
    struct call *refund = refunding(shop, order, "{'amount': 300, 'reason': 'dented'}");
    expect_status(refund, 201);
    expect_order_like(shop, order, "{'refunded_total': 300}");
    backup_is_restored_beside_an_empty_broker();

    expect_order_like(shop, order, "{'refunded_total': 0}");
    expect_status(again(refund), 201);
    expect_order_like(shop, order, "{'refunded_total': 300}");
    expect_money(shop, order, 1000, 300);
}

SCENARIO(stock_that_has_gone_back_in_time_is_not_sold_again, APART) {
    given_stock(shop, "kettle", 3);
    backup_is_taken();
    given_paid_order(shop, "ada", "kettle", 1);
    const struct order unpaid = buyer_orders(shop, "bob", "kettle", 1);
    expect_promises_kept(shop);
    one_schema_is_restored("inventory");
    services_restart(); /* so only what the other schemas have stored can tell of the loss */

    for (int i = 0; i < 4; i++)
        expect_problem(decided(shop, ordering(shop, "cy", "kettle", 1)), 503, "overloaded");
    expect_loss_noticed("inventory", "inventory");
    EXPECT(strstr(expect_failure(operator_runs(shop, "doctor"), 1, "1 error"), "Run `orderly recover`"));
    EXPECT(strstr(expect_success(operator_runs(shop, "recover --despite-findings")), "inventory has lost commits."));

    expect_stock(shop, "kettle", .available = 1, .reserved = 1, .sold = 1);
    expect_soon(ordering(shop, "cy", "kettle", 1), 201, "{}");
    expect_problem(ordering(shop, "dee", "kettle", 1), 409, "sold_out");
    buyer_pays(shop, unpaid);
}

SCENARIO(every_other_schema_is_noticed_when_it_goes_back_in_time, APART) {
    static const char *const owners[][2] = {
        {"gateway", "gateway"}, {"timeout", "timeout"}, {"payment-callback", "payment"}, {"order", "orders"}};
    given_stock(shop, "kettle", 10);
    const struct order order = buyer_orders(shop, "ada", "kettle", 1);
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++) {
        backup_is_taken();
        const struct order later = buyer_orders(shop, "bob", "kettle", 1);
        buyer_starts_paying(shop, later);
        expect_status(staff_posts(shop, later, "cancel {'reason': 'a test'}"), 202);
        expect_order(shop, later, "cancelled");
        expect_promises_kept(shop);
        one_schema_is_restored(owners[i][1]);
        for (size_t each = 0; each < G_N_ELEMENTS(services); each++)
            process_thaws(shop, services[each]);

        expect_loss_noticed(owners[i][0], owners[i][1]);
        expect_success(operator_runs(shop, "recover --despite-findings"));
        buyer_cancels(shop, order_from(expect_soon(ordering(shop, "cy", "kettle", 1), 201, "{}")));
    }
    buyer_pays(shop, order);
    expect_stock(shop, "kettle", .available = 9, .sold = 1);
}
