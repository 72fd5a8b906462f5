/* The operators' commands on two order databases, also while shards move. */
#include "tests/system/scenarios/reconciling/archiving.h"
#include "tests/system/scenarios/sharding/moves.h"

#include "tests/support/scenario.h"

#include <signal.h>

#define OWN_STACK TWO_DATABASES " ORDERLY_BUYER_RATE=0"

static const char *dead_letters(void) {
    return expect_success(operator_runs(shop, "dead-letters list"));
}

static struct order given_payment_dead_lettered_in_database_1(void) {
    const struct order order = buyer_orders(shop, buyer_at_home_in(1), "kettle", 1);
    sql_in(order_database(shop, 1),
           "ALTER TABLE orders.orders ADD CONSTRAINT mistake CHECK (id <> %s OR status <> 'paid')", order.id);
    provider_charges(buyer_starts_paying(shop, order));
    EVENTUALLY(g_str_has_prefix(dead_letters(), "orders1:"), "the dead letters are %s", dead_letters());
    sql_in(order_database(shop, 1), "ALTER TABLE orders.orders DROP CONSTRAINT mistake");
    return order;
}

SCENARIO(a_dead_letter_follows_its_order_to_another_database, OWN_STACK) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_payment_dead_lettered_in_database_1();
    shard_moves_away(shop, route_of(order.buyer), "");
    expect_success(operator_runs(shop, "dead-letters replay all"));
    expect_order(shop, order, "paid");
    shard_moves_home(shop, route_of(order.buyer));
}

SCENARIO(a_lost_report_is_found_once_and_repaired_while_its_order_is_being_copied, OWN_STACK) {
    given_stock(shop, "kettle", 1);
    const struct order order = given_payment_dead_lettered_in_database_1();
    const char *letter = dead_letters();
    expect_success(operator_runs(shop, "dead-letters discard %.*s", (int)strcspn(letter, " "), letter));

    shard_moves_away(shop, route_of(order.buyer), "--until verify");
    expect_repairs(shop, "", 1);
    expect_success(operator_runs(shop, "shard move --resume --until freeze"));
    expect_could_not_check(shop, "--wait 100ms", "only 63 of the 64 shards");
    expect_success(operator_runs(shop, "shard move --abort"));
    expect_order(shop, order, "paid");
}

SCENARIO(old_orders_are_archived_in_the_middle_of_a_move_and_after_it, OWN_STACK) {
    const char *folder = given_folder(shop), *buyer = buyer_at_home_in(0);
    given_stock(shop, "kettle", 2);
    struct order early = buyer_orders(shop, buyer, "kettle", 1), late = buyer_orders(shop, buyer, "kettle", 1);
    buyer_cancels(shop, early);
    buyer_cancels(shop, late);
    all_is_quiet(shop);
    early = grown_old(shop, early);
    late = grown_old(shop, late);
    PGconn *somebody = database_session(shop);

    shard_moves_away(shop, route_of(buyer), "--until verify");
    sql_in(somebody, "BEGIN; SELECT FROM orders.orders WHERE id = %s FOR UPDATE", late.id);
    expect_like(archives(shop, folder, ""), "{'archived': 1, 'active': 1}");
    sql_in(somebody, "ROLLBACK");
    expect_success(operator_runs(shop, "shard move --resume"));
    const char *left =
        text("SELECT DISTINCT order_id FROM orders.history WHERE order_id IN (%s, %s)", early.id, late.id);
    expect_text(sql_in(order_database(shop, 1), "%s", left), late.id);
    EVENTUALLY(
        strcmp(sql_in(order_database(shop, 1), "SELECT position FROM orders.progress WHERE job = 'index orders'"),
               "0") == 0,
        "the reports lack the moved orders");

    expect_like(archives(shop, folder, ""), "{'archived': 1, 'active': 0}");
    expect_text(sql_in(order_database(shop, 1), "%s", left), "");
    expect_like(lines_in(folder),
                "[{'id': '%s', 'history': [{}, {}]}, {'id': '%s'}, {'id': '%s', 'history': [{}, {}]}]", early.id,
                late.id, late.id);
    expect_clean(shop, "");
    shard_moves_home(shop, route_of(buyer));
}

SCENARIO(a_benchmark_and_a_reconciliation_find_nothing_wrong_while_shards_move, OWN_STACK) {
    const struct program crowd = operator_starts(shop, "bench mixed --rate 60 --duration 5m");
    expect_sql(shop, "t", "SELECT count(*) > 20 FROM payment.charge");
    const struct program mover = operator_starts(shop, "shard move --shards 0-15 --to 1");
    const char *has_left = "SELECT (shards | frozen) & 1 = 0 FROM orders.ownership";
    EVENTUALLY((expect_clean(shop, ""), *sql(shop, "%s", has_left) == 't'), "the shards have not moved");
    expect_success(program_ends(mover));
    EXPECT(kill(crowd.pid, SIGINT) == 0);
    expect_success(program_ends(crowd));
    expect_clean(shop, "");
    expect_success(operator_runs(shop, "shard move --shards 0-15 --to 0"));
}
