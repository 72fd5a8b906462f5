#include "tests/system/scenarios/sharding/moves.h"

#include "tests/support/scenario.h"

static const char *versions(void) {
    const json_t *list = shard_list(shop, 0);
    return text("%" PRId64 " %" PRId64, number_at(list, "databases.0.version"), number_at(list, "databases.1.version"));
}

SCENARIO(shards_are_gathered_and_rebalanced_with_all_their_rows, TWO_DATABASES) {
    const char *buyer = buyer_at_home_in(1);
    const unsigned shard = route_of(buyer).shard;
    const struct order order = given_disputed_order(shop, buyer);
    const char *rows = rows_of_shard(shop, 1, shard);
    EXPECT(strstr(rows, "refunding"));
    expect_text(expect_success(operator_runs(shop, "shard rebalance")), "Nothing needs to move.\n");

    EXPECT(strstr(expect_success(operator_runs(shop, "shard move --shards 0-63 --to 0")),
                  "Moved shards 32-63 from orders1 to orders."));
    expect_text(rows_of_shard(shop, 0, shard), rows);
    expect_no_trace_of_a_move(shop);
    expect_served(shop, order);

    const char *before = versions();
    EXPECT(strstr(expect_success(operator_runs(shop, "shard rebalance --dry-run")),
                  "Would move shards 32-63 from orders to orders1"));
    expect_text(versions(), before);
    expect_no_trace_of_a_move(shop);

    expect_success(operator_runs(shop, "shard rebalance"));
    EXPECT(strstr(expect_success(operator_runs(shop, "shard list")), " 32  32-63\n"));
    expect_text(rows_of_shard(shop, 1, shard), rows);
    expect_no_trace_of_a_move(shop);
    expect_served(shop, order);
    expect_soon(with_key("disputed", ordering(shop, buyer, "kettle", 1)), 201, "{'id': '%s'}", order.id);
}

SCENARIO(a_move_is_resumed_after_each_step_and_takes_along_what_changes_meanwhile, TWO_DATABASES) {
    const struct route route = route_of("ada");
    const struct order first = given_disputed_order(shop, "ada");
    shard_moves_away(shop, route, "--until prepare");
    expect_complaint(operator_runs(shop, "shard rebalance"), "is unfinished");
    PGconn *target = order_database(shop, route.away); /* its sweep is far ahead, and kept from running */
    sql_in(target, "SELECT pg_advisory_lock('orders.progress'::regclass::integer, hashtext('sweep overdue'))");
    sql_in(target, "UPDATE orders.progress SET position = %" PRId64 " WHERE job = 'sweep overdue'", INT64_MAX);
    struct order last = first;
    for (const char *const *step =
             (const char *const[]){"copy", "verify", "freeze", "switch", "release", "unsubscribe", NULL};
         *step; step++) {
        if (strcmp(*step, "freeze") == 0) {
            expect_status(staff_posts(shop, first, "refund-requests/deny {'reason': 'worn out'}"), 200);
            last = buyer_orders(shop, "ada", "kettle", 1);
            buyer_cancels(shop, last);
        }
        expect_success(operator_runs(shop, "shard move --resume --until %s", *step));
        expect_like(shard_list(shop, 1),
                    "{'moves': [{'shards': [%u], 'from': %u, 'to': %u, 'step': '%s', 'running': false}]}", route.shard,
                    route.home, route.away, *step);
        if (strcmp(*step, "freeze") == 0)
            expect_complaint(operator_runs(shop, "shard list"),
                             "Their buyers are paused. Run `orderly shard move --resume`");
        if (strcmp(*step, "switch") == 0)
            expect_complaint(operator_runs(shop, "shard move --abort"), "it has switched");
    }
    expect_text(rows_of_shard(shop, route.away, route.shard), rows_of_shard(shop, route.home, route.shard));
    expect_text(
        sql_in(order_database(shop, route.away), "SELECT count(*) FROM orders.recent_settlement WHERE buyer = '$ada'"),
        "1");
    expect_text(sql_in(order_database(shop, route.home), "SELECT moved_to[%u] FROM orders.ownership", route.shard + 1),
                text("%u", route.away));
    expect_text(sql_in(target, "SELECT position FROM orders.progress WHERE job = 'sweep overdue'"),
                sql_in(order_database(shop, route.home), "SELECT swept_to FROM orders.shard_move"));
    sql_in(target, "SELECT pg_advisory_unlock_all()");
    expect_success(operator_runs(shop, "shard move --resume"));
    expect_no_trace_of_a_move(shop);
    expect_served(shop, last);
    expect_history(shop, first, "reserving pending_payment paying paid refunding paid");
    expect_text(expect_success(operator_runs(shop, "shard move --resume")), "No move is unfinished.\n");
    shard_moves_home(shop, route);
    expect_served(shop, last);
}

SCENARIO(a_move_is_aborted_after_each_step_before_the_switch, TWO_DATABASES) {
    const struct route route = route_of("ada");
    const struct order order = given_disputed_order(shop, "ada");
    const char *rows = rows_of_shard(shop, route.home, route.shard);
    for (const char *const *step = (const char *const[]){"prepare", "copy", "verify", "freeze", NULL}; *step; step++) {
        shard_moves_away(shop, route, text("--until %s", *step));
        expect_success(operator_runs(shop, "shard move --abort"));
        expect_no_trace_of_a_move(shop);
        expect_text(rows_of_shard(shop, route.home, route.shard), rows);
        expect_served(shop, order);
    }
}

static void copy_is_damaged(struct route route, const char *statement) {
    sql_in(order_database(shop, route.away), "SET LOCAL session_replication_role = replica; %s", statement);
}

SCENARIO(a_copy_that_differs_is_never_switched_to, TWO_DATABASES) {
    const struct route route = route_of("ada");
    const struct order order = given_disputed_order(shop, "ada");
    const char *id = order.id;
    shard_moves_away(shop, route, "--until copy");

    copy_is_damaged(route, text("DELETE FROM orders.refund_request WHERE order_id = %s", id));
    expect_complaint(operator_runs(shop, "shard move --resume"),
                     text("table refund_request differs where order_id is %s", id));
    copy_is_damaged(route, text("INSERT INTO orders.payment_reference VALUES ('~stray', %s)", id));
    expect_complaint(operator_runs(shop, "shard move --resume"),
                     "table payment_reference differs where reference is ~stray");
    copy_is_damaged(route, text("UPDATE orders.orders SET total = total + 1 WHERE id = %s", id));
    expect_complaint(operator_runs(shop, "shard move --resume"), text("table orders differs where id is %s", id));

    /* As if the damage had come after `verify`. */
    sql_in(order_database(shop, route.home), "UPDATE orders.shard_move SET step = 'verify'");
    expect_complaint(operator_runs(shop, "shard move --resume"), "the source serves the shards again");
    expect_served(shop, order);
    expect_success(operator_runs(shop, "shard move --abort"));
    expect_no_trace_of_a_move(shop);
}

SCENARIO(a_wrong_move_is_refused_with_the_reason, TWO_DATABASES) {
    expect_wrong_usage(operator_runs(shop, "shard move"), "give --shards and --to");
    expect_wrong_usage(operator_runs(shop, "shard move --shards 1"), "give --shards and --to");
    expect_wrong_usage(operator_runs(shop, "shard move --abort --dry-run"), "--abort alone");
    expect_wrong_usage(operator_runs(shop, "shard move --shards 64 --to 1"), "from 0 to 63");
    expect_wrong_usage(operator_runs(shop, "shard move --shards 1 --to orders1"), "a database's number");
    expect_complaint(operator_runs(shop, "shard move --shards 1 --to 2"), "ORDERLY_ORDER_DATABASE_2_URL is not set");
    expect_wrong_usage(operator_runs(shop, "shard rebalance --until dawn"), "no step");

    const char *setting = "ORDERLY_ORDER_DATABASE_0_REPLICATION_URL";
    g_setenv(setting, text("postgresql://postgres:hush-hush@127.0.0.1:%d", shop->stack->spare_port), true);
    const struct outcome unreachable = operator_runs(shop, "shard move --shards 1 --to 1");
    g_unsetenv(setting);
    expect_complaint(unreachable, setting);
    EXPECT(!strstr(unreachable.errors, "hush-hush"));

    sql(shop, "SELECT pg_create_physical_replication_slot('taken' || n) FROM generate_series(1, 8) AS n");
    expect_complaint(operator_runs(shop, "shard move --shards 1 --to 1"), "Raise max_replication_slots");
    sql(shop, "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
    expect_no_trace_of_a_move(shop);

    g_auto(GStrv) lines = stack_log_lines(shop->stack);
    for (char **line = lines; *line; line++)
        EXPECT(!strstr(*line, "hush-hush") && !strstr(*line, shop_secret(shop, "postgres")));
}

/* A new table with rows of orders must be added to services/order/admin/shards/rows.c, and any other one here. */
SCENARIO(every_table_either_moves_or_is_known_to_stay, TWO_DATABASES) {
    shard_moves_away(shop, (struct route){.shard = 0, .away = 1}, "--until prepare");
    expect_text(sql(shop,
                    "SELECT string_agg(tablename, ' ' ORDER BY tablename) FROM pg_tables WHERE schemaname = 'orders' "
                    "AND tablename NOT IN (SELECT tablename FROM pg_publication_tables)"),
                "commit_horizon commit_log crash dead_letter event inbox lost_commit migration outbox ownership "
                "progress recent_settlement request sales search_term shard_move stock_event");
    expect_success(operator_runs(shop, "shard move --abort"));
}
