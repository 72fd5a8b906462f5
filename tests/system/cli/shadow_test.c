#include "tests/support/stack_fixture.h"

#include <nats/nats.h>
#include <signal.h>

#define SHADOW "ORDERLY_SHADOW=on"

enum { SHADOW_PORTS = 50 }; /* where a sixth replica would be */

struct deployment {
    const char *url, *admin_url, *token;
};

static void stop_service(void *service) {
    const struct program *program = service;
    kill(program->pid, SIGTERM);
    expect_success(program_ends(*program));
}

static const char *inherited(const struct stack *stack, const char *name) {
    return text("%s=%s", name, stack_setting(stack, name));
}

/* With the live service's own URLs: only the ports and the one setting differ. */
static void start_service(struct arena *services, const struct stack *stack, const char *name, const char *url_setting,
                          int metrics_port) {
    const int port = stack->port + SHADOW_PORTS;
    const struct program program = program_starts((struct command){
        .program = text(ORDERLY_BIN_DIR "/orderly-%s", name),
        .settings = WORDS(SHADOW, inherited(stack, url_setting), inherited(stack, "ORDERLY_NATS_URL"),
                          inherited(stack, "ORDERLY_JWT_SECRET"), text("ORDERLY_LISTEN=127.0.0.1:%d", port),
                          text("ORDERLY_ADMIN_LISTEN=127.0.0.1:%d", port + 1),
                          text("ORDERLY_METRICS_LISTEN=127.0.0.1:%d", port + metrics_port))});
    arena_defer(services, stop_service, arena_copy(services, &program, sizeof program));
    const char *probe = text("http://127.0.0.1:%d", port + metrics_port);
    EVENTUALLY(finished(call_to(probe, "GET /readyz"))->status == 200, "the shadow's %s is not ready", name);
}

static struct deployment start_shadow(struct arena *services, const struct stack *stack) {
    expect_success(RUN(WORDS("migrate", "--dir", stack->dir), WORDS(SHADOW)));
    const char *token = expect_line(
        RUN(WORDS("token", "create", "bench", "--scopes", "read,catalog", "--dir", stack->dir), WORDS(SHADOW)));
    start_service(services, stack, "timeout", "ORDERLY_TIMEOUT_DATABASE_URL", 3);
    start_service(services, stack, "inventory", "ORDERLY_INVENTORY_DATABASE_URL", 4);
    start_service(services, stack, "order", "ORDERLY_ORDER_DATABASE_URL", 5);
    start_service(services, stack, "gateway", "ORDERLY_GATEWAY_DATABASE_URL", 6);
    return (struct deployment){text("http://127.0.0.1:%d", stack->port + SHADOW_PORTS),
                               text("http://127.0.0.1:%d", stack->port + SHADOW_PORTS + 1), token};
}

static struct deployment deployment_of(const struct stack *stack) {
    return (struct deployment){text_at(stack->status, "gateways.0"), text_at(stack->status, "admin_url"),
                               text_at(stack->status, "admin_token")};
}

static struct outcome bench_by_settings(const struct stack *stack, struct deployment target) {
    return RUN(WORDS("bench", "hot", "--orders=40", "--gateway", target.url),
               WORDS(text("ORDERLY_ADMIN_URL=%s", target.admin_url), text("ORDERLY_ADMIN_TOKEN=%s", target.token),
                     inherited(stack, "ORDERLY_JWT_SECRET")));
}

static struct call *ask_which(const char *admin_url, const char *token) {
    return with_token(token, call_to(admin_url, "GET /admin/v1/deployment"));
}

static const char *skus_and_orders(const struct stack *stack, const char *database) {
    return sql_in(connect_to(text("%s&dbname=%s", text_at(stack->status, "postgres_url"), database)),
                  "SELECT (SELECT count(*) FROM inventory.sku), (SELECT count(*) FROM orders.orders)");
}

/* How many messages the live and the shadow queues carry during a run against the shadow. */
static void overhear_bench(const struct stack *stack, struct deployment shadow, int counts[2]) {
    const char *const subjects[] = {"orderly.queue.>", "shadow-orderly.queue.>"};
    natsConnection *broker = NULL;
    natsSubscription *taps[2] = {0};
    ck_assert_int_eq(natsConnection_ConnectTo(&broker, text_at(stack->status, "nats_url")), NATS_OK);
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(natsConnection_SubscribeSync(&taps[i], broker, subjects[i]), NATS_OK);
    ck_assert_int_eq(natsConnection_Flush(broker), NATS_OK);
    expect_success(bench_by_settings(stack, shadow));
    ck_assert_int_eq(natsConnection_Flush(broker), NATS_OK);
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(natsSubscription_GetPending(taps[i], &counts[i], NULL), NATS_OK);
        natsSubscription_Destroy(taps[i]);
    }
    natsConnection_Destroy(broker);
}

UNIT(bench_writes_to_a_shadow_and_never_to_the_live_deployment_beside_it) {
    struct stack *stack = running_stack();
    SCOPED(arena) services = {0};
    const struct deployment live = deployment_of(stack), shadow = start_shadow(&services, stack);
    expect_reply(ask_which(live.admin_url, live.token), 200, "{'shadow': false, 'version': '" ORDERLY_VERSION "'}");
    expect_reply(ask_which(shadow.admin_url, shadow.token), 200, "{'shadow': true}");
    expect_status(ask_which(live.admin_url, shadow.token), 401);
    expect_status(ask_which(shadow.admin_url, live.token), 401);

    expect_failure(bench_by_settings(stack, live), 1, "is a live deployment, so nothing was written");
    expect_failure(bench_by_settings(stack, (struct deployment){live.url, shadow.admin_url, shadow.token}), 1,
                   "so no order was sent");
    ck_assert_str_eq(skus_and_orders(stack, "shadow_orderly"), "1 0");

    int messages[2];
    overhear_bench(stack, shadow, messages);
    ck_assert_int_eq(messages[0], 0);
    ck_assert_int_gt(messages[1], 0);
    ck_assert_str_eq(skus_and_orders(stack, "orderly"), "0 0");
    ck_assert_str_eq(skus_and_orders(stack, "shadow_orderly"), "2 40");

    expect_success(ORDERLY("bench", "hot", "--orders=7", "--dir", stack->dir));
    ck_assert_str_eq(skus_and_orders(stack, "orderly"), "1 7");
    ck_assert_str_eq(skus_and_orders(stack, "shadow_orderly"), "2 40");
}

UNIT(a_whole_local_stack_can_be_a_shadow_on_each_of_its_servers) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, "--order-databases=2"), WORDS(SHADOW)});
    expect_success(bench_by_settings(stack, deployment_of(stack)));
    ck_assert_ptr_nonnull(strstr(expect_success(ORDERLY("token", "list", "--dir", stack->dir)), "local-admin"));
    for (int number = 0; number < 2; number++) {
        const char *url = text_at(stack->status, text("order_databases.%d", number));
        ck_assert_str_eq(sql_in(connect_to(url), "SELECT datname FROM pg_database WHERE datname LIKE '%%orderly'"),
                         "shadow_orderly");
        ck_assert_str_eq(
            sql_in(connect_to(text("%s&dbname=shadow_orderly", url)), "SELECT count(*) > 0 FROM orders.orders"), "t");
    }
}
