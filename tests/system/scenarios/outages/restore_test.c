/* docs/servers.md's backup and restore, and what it says of the time between them. */
#include "tests/support/broker.h"
#include "tests/support/scenario.h"

/* A stack of their own, because they turn back its time. */
#define APART "ORDERLY_LOG_LEVEL=info"

static const char *const services[] = {"gateway", "order", "inventory", "payment-callback", "timeout"};

/* The tool of the running server's release. */
static const char *postgres_tool(const char *name) {
    g_autofree char *command = NULL;
    EXPECT(g_file_get_contents(text("/proc/%d/cmdline", stack_pid_of(shop->stack, "postgres")), &command, NULL, NULL));
    g_autofree char *folder = g_path_get_dirname(command);
    return text("%s/%s", folder, name);
}

static void backup_is_taken(void) {
    expect_success(program_runs("'%s' --format=custom --file='%s/orderly.dump' '%s'", postgres_tool("pg_dump"),
                                shop->stack->folder, shop_fact(shop, "postgres_url")));
}

static void backup_is_restored_beside_an_empty_broker(void) {
    GString *server = g_string_assign(arena_string(story_arena), shop_fact(shop, "postgres_url"));
    EXPECT(g_string_replace(server, "/orderly?", "/postgres?", 1) == 1);
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++) /* `up` would replace stopped ones at once */
        process_freezes(shop, services[i]);
    expect_success(program_runs("'%s' --force --maintenance-db='%s' orderly", postgres_tool("dropdb"), server->str));
    expect_success(program_runs("'%s' --create --exit-on-error --dbname='%s' '%s/orderly.dump'",
                                postgres_tool("pg_restore"), server->str, shop->stack->folder));
    expect_success(operator_runs(shop, "migrate"));
    broker_loses_its_disk(shop);
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        process_is_killed(shop, services[i]);
    shop_recovers(shop);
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
