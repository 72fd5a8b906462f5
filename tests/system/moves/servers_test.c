/* Servers that are unfit for a move. */
#include "tests/system/scenarios/sharding/moves.h"

#include "tests/support/scenario.h"

static struct outcome runs_without_dir(const char *words) {
    return program_runs("'" ORDERLY_BIN_DIR "/orderly' %s", words);
}

/* The shop has one database, and here gets a second in the same server. */
SCENARIO(what_a_server_lacks_is_named) {
    const char *own_url = stack_setting(shop->stack, "ORDERLY_ORDER_DATABASE_URL");
    const char *admin_url = stack_setting(shop->stack, "ORDERLY_ADMIN_DATABASE_URL");
    g_setenv("ORDERLY_ORDER_DATABASE_URL", own_url, true);
    g_setenv("ORDERLY_ORDER_DATABASE_1_URL", own_url, true);
    expect_complaint(runs_without_dir("migrate"), "it leads to order database 0");
    expect_complaint(runs_without_dir("shard list"), "leads to order database 0");
    expect_complaint(runs_without_dir("shard rebalance"), "ORDERLY_ORDER_DATABASE_0_ADMIN_URL must be");
    g_setenv("ORDERLY_ADMIN_DATABASE_URL", own_url, true);
    expect_complaint(runs_without_dir("shard rebalance"), "cannot publish or subscribe");

    g_setenv("ORDERLY_ADMIN_DATABASE_URL", admin_url, true);
    g_setenv("ORDERLY_ORDER_DATABASE_1_URL", text("%s&dbname=second", own_url), true);
    EXPECT(strstr(expect_success(runs_without_dir("migrate")), "orders1: applied"));
    expect_complaint(runs_without_dir("shard rebalance"), "wal_level is replica");
    g_unsetenv("ORDERLY_ORDER_DATABASE_URL");
    expect_complaint(runs_without_dir("shard rebalance"), "none of these databases serves shards 0-63");
}

SCENARIO(shards_do_not_move_to_a_database_that_no_replica_serves, TWO_DATABASES) {
    g_setenv("ORDERLY_ORDER_DATABASE_URL", stack_setting(shop->stack, "ORDERLY_ORDER_DATABASE_URL"), true);
    const char *second_url = stack_setting(shop->stack, "ORDERLY_ORDER_DATABASE_1_URL");
    const char *admin_url = stack_setting(shop->stack, "ORDERLY_ORDER_DATABASE_1_ADMIN_URL");
    g_setenv("ORDERLY_ADMIN_DATABASE_URL", stack_setting(shop->stack, "ORDERLY_ADMIN_DATABASE_URL"), true);
    g_setenv("ORDERLY_ORDER_DATABASE_1_URL", second_url, true);
    g_setenv("ORDERLY_ORDER_DATABASE_1_ADMIN_URL", admin_url, true);
    g_setenv("ORDERLY_ORDER_DATABASE_2_URL", text("%s&dbname=third", second_url), true);
    g_setenv("ORDERLY_ORDER_DATABASE_2_ADMIN_URL", admin_url, true);
    expect_success(runs_without_dir("migrate"));
    expect_complaint(runs_without_dir("shard rebalance"), "no order replica is connected to orders2");
}
