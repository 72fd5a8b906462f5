/* Tools of one release on the schema of another. */
#include "tests/support/spread.h"
#include "tests/system/scenarios/sharding/moves.h"

#include "tests/support/scenario.h"

SCENARIO(tools_that_copy_or_delete_refuse_a_newer_schema, TWO_DATABASES) {
    sql(shop, "INSERT INTO orders.migration (name) VALUES ('999_later')");
    expect_complaint(operator_runs(shop, "archive --older-than 7d --dry-run"), "newer release");
    expect_failure(operator_runs(shop, "reconcile"), 2, "newer release");
    expect_complaint(operator_runs(shop, "%s", moving_away(route_of("ada"))), "newer release");
    expect_success(operator_runs(shop, "migrate"));
    sql(shop, "DELETE FROM orders.migration WHERE name = '999_later'");
}

/* These are the first writes of 1.0.0's archive and mover. */
SCENARIO(the_schema_refuses_the_tools_that_do_not_look, TWO_DATABASES) {
    expect_sql_refused(shop, "UPDATE payment.archive_horizon SET archived_before = now()");
    expect_sql_refused(shop, "SET LOCAL session_replication_role = replica; "
                             "INSERT INTO orders.shard_move (name, shards, source, target) VALUES ('move', 1, 0, 1)");
}

SCENARIO(the_feed_is_not_caught_up_while_a_drained_database_is_down, "--order-databases=2 ORDERLY_PAY_WINDOW=16m") {
    expect_even_spread(shop);
    expect_success(operator_runs(shop, "shard move --shards 32-63 --to 0"));
    expect_spread(shop, 64, 0);
    PGconn *drained = order_database(shop, 1);
    sql_in(drained, "BEGIN; LOCK orders.ownership");
    process_is_killed(shop, "gateway"); /* their successors never hear of it */
    EVENTUALLY(finished(as_staff(shop, "GET /admin/v1/skus"))->status == 200, "a gateway should come back");

    expect_soon(as_staff(shop, "GET /admin/v1/events"), 503, "{'code': 'unavailable'}");
    sql_in(drained, "COMMIT");
    shop_recovers(shop);
    expect_soon(as_staff(shop, "GET /admin/v1/events"), 200, "{'data': []}");
}
