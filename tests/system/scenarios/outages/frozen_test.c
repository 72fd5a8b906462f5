/* One replica of two stands still, as in a paused VM, while its connections stay open. */
#include "common/domain/addresses.h"
#include "tests/support/broker.h"
#include "tests/support/scenario.h"

#include <signal.h>

#define OWN_STACK "ORDERLY_PAY_WINDOW=17m"
#define WAITING_FOR_A_LOCK "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"

static pid_t first_replica_freezes(const char *name) {
    const pid_t pid = stack_pid_of(shop->stack, name);
    shop->stack->paused[0] = pid;
    EXPECT(kill(pid, SIGSTOP) == 0);
    return pid;
}

static void replica_thaws(pid_t pid) {
    EXPECT(kill(pid, SIGCONT) == 0);
    shop->stack->paused[0] = 0;
}

static struct call *setting_price(int price) {
    return as_staff(shop, "PUT /admin/v1/skus/$kettle {'title': 'Kettle', 'price': %d, 'currency': 'USD'}", price);
}

SCENARIO(a_change_that_was_answered_as_failed_does_not_undo_a_later_one, OWN_STACK) {
    given_stock(shop, "kettle", 1);
    const int64_t late = shop_metric(shop, "inventory", "orderly_late_calls_total");
    /* The replica freezes with the call in hand. One that is still on its way may be dropped unseen. */
    PGconn *session = database_session(shop);
    sql_in(session, "BEGIN; SELECT FROM inventory.sku WHERE sku = '$kettle' FOR UPDATE");
    struct call *change = started(setting_price(1));
    expect_sql(shop, "1", WAITING_FOR_A_LOCK);
    process_freezes(shop, "inventory");
    expect_problem(change, 503, "unavailable");
    sql_in(session, "COMMIT");
    process_thaws(shop, "inventory");
    EVENTUALLY(shop_metric(shop, "inventory", "orderly_late_calls_total") == late + 1, "the call should be dropped");
    expect_reply(as_staff(shop, "GET /admin/v1/skus/$kettle"), 200, "{'price': 1000}");
}

SCENARIO(calls_go_only_to_live_replicas_after_two_seconds, OWN_STACK) {
    given_stock(shop, "kettle", 40);
    struct order orders[40];
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        orders[i] = buyer_orders(shop, text("buyer%zu", i), "kettle", 1);

    const pid_t frozen = first_replica_freezes("order");
    clock_reaches(clock_now() + SECONDS(2)); /* the time that the docs name */
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        buyer_starts_paying(shop, orders[i]);
    replica_thaws(frozen);
}

SCENARIO(a_replica_that_freezes_with_a_lock_loses_it, OWN_STACK) {
    given_stock(shop, "kettle", 2);
    PGconn *session = database_session(shop);
    sql_in(session, "BEGIN; SELECT FROM inventory.sku WHERE sku = '$kettle' FOR UPDATE");
    struct call *placing = started(with_header("Prefer: wait=30", ordering(shop, "ada", "kettle", 1)));
    expect_sql(shop, "1", WAITING_FOR_A_LOCK);
    process_freezes(shop, "inventory");
    sql_in(session, "COMMIT");

    sql_in(session, "SET lock_timeout = '3s'; SELECT FROM inventory.sku WHERE sku = '$kettle' FOR UPDATE");
    process_thaws(shop, "inventory");
    placed(placing);
    expect_stock(shop, "kettle", .available = 1, .reserved = 1);
}

SCENARIO(a_session_that_stops_amid_its_statements_loses_its_locks_too, OWN_STACK) {
    given_stock(shop, "kettle", 1);
    PGconn *stalled = connect_to(stack_setting(shop->stack, "ORDERLY_INVENTORY_DATABASE_URL"));
    sql_in(stalled, "SET application_name = 'orderly-inventory'");
    EXPECT(PQenterPipelineMode(stalled));
    EXPECT(PQsendQueryParams(stalled, "SELECT FROM inventory.sku FOR UPDATE", 0, NULL, NULL, NULL, NULL, 0));
    EXPECT(PQsendFlushRequest(stalled) && PQflush(stalled) == 0);
    EXPECT(PQresultStatus(PQgetResult(stalled)) == PGRES_TUPLES_OK);

    sql(shop, "SET LOCAL lock_timeout = '3s'; SELECT FROM inventory.sku WHERE sku = '$kettle' FOR UPDATE");
}

/* The thread that takes inventory's queue gets the signal of a failed assertion. */
static void inventory_crashes_in_its_handler(void) {
    expect_sql(shop, "1", WAITING_FOR_A_LOCK);
    /* Not shop_recovers: a new replica that meets the lock with its first batch never becomes ready. */
    const char *status = ORDERLY("status", "--dir", shop->stack->dir, "--json").output;
    const json_t *processes = value_at(json_from(status, strlen(status)), "processes");
    EACH_ELEMENT (process, those_like(processes, "{'name': 'inventory'}")) {
        const pid_t pid = (pid_t)number_at(process, "pid");
        g_autoptr(GDir) threads = g_dir_open(text("/proc/%d/task", pid), 0, NULL);
        for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
            g_autofree char *name = NULL;
            if (g_file_get_contents(text("/proc/%d/task/%s/comm", pid, thread), &name, NULL, NULL) &&
                strcmp(name, INVENTORY_QUEUE "\n") == 0) {
                EXPECT(tgkill(pid, (pid_t)g_ascii_strtoll(thread, NULL, 10), SIGABRT) == 0);
                LIST_ADD(story_arena, shop->ended, pid);
                break; /* those that it has started have its name too */
            }
        }
    }
}

SCENARIO(an_item_that_crashes_its_service_twice_is_set_aside, "ORDERLY_PLACE_DEADLINE=2m") {
    given_stock(shop, "kettle", 1);
    given_stock(shop, "teapot", 1);
    EXPECT(g_file_set_contents(text("%s/" CRASHES_EXPECTED, shop->stack->folder), "", 0, NULL));
    PGconn *session = database_session(shop);
    sql_in(session, "BEGIN; SELECT FROM inventory.sku WHERE sku = '$kettle' FOR UPDATE");
    struct call *placing = with_header("Prefer: respond-async", ordering(shop, "ada", "kettle", 1));
    expect_status(placing, 202);
    for (int crashes = 1; crashes <= 2; crashes++) {
        inventory_crashes_in_its_handler();
        expect_sql(shop, text("%d", crashes), "SELECT count(*) FROM inventory.crash");
        sql(shop, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE wait_event_type = 'Lock'");
    }
    expect_sql(shop, "a replica crashed while it handled this item", "SELECT reason FROM inventory.dead_letter");
    shop_recovers(shop);
    buyer_orders(shop, "bob", "teapot", 1);

    sql_in(session, "COMMIT");
    expect_success(operator_runs(shop, "dead-letters replay inventory:1"));
    expect_stock(shop, "kettle", .reserved = 1);
}
