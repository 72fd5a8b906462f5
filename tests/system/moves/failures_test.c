/* Moves that meet a failure in the middle of a step. */
#include "tests/system/scenarios/sharding/moves.h"

#include "tests/support/scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The other server also has the rest of the shop. */
#define FURTHER_SERVER "postgres-orders1"

static void expect_rows(unsigned database, const char *query) {
    EVENTUALLY(*sql_in(order_database(shop, database), "%s", query), "waited in vain for %s", query);
}

/* Until its transaction ends, no ownership changes there. */
static PGconn *long_reader_begins(unsigned database) {
    PGconn *reader = PQconnectdb(shop_fact(shop, text("order_databases.%u", database)));
    sql_in(reader, "BEGIN; SELECT FROM orders.ownership");
    return reader;
}

static int ending_after(struct program mover, int signal) {
    int ending = 0;
    EXPECT(kill(mover.pid, signal) == 0 && waitpid(mover.pid, &ending, 0) == mover.pid);
    return ending;
}

SCENARIO(many_ranges_are_verified_and_moved_while_buyers_order_pay_and_cancel, TWO_DATABASES) {
    sql(shop, "INSERT INTO orders.payment_reference SELECT md5(n::text), n FROM generate_series(1, 30000) AS n");
    const struct program crowd = operator_starts(shop, "bench mixed --rate 60 --duration 5m");
    expect_sql(shop, "t", "SELECT count(*) > 20 FROM payment.charge");
    expect_success(operator_runs(shop, "shard move --shards 0-15 --to 1"));
    expect_text(
        sql_in(order_database(shop, 1), "SELECT count(*) FROM orders.payment_reference WHERE order_id <= 30000"),
        "30000");
    expect_success(operator_runs(shop, "shard move --shards 0-15 --to 0"));
    expect_text(sql(shop, "WITH gone AS (DELETE FROM orders.payment_reference WHERE order_id <= 30000 RETURNING 1) "
                          "SELECT count(*) FROM gone"),
                "30000");
    ending_after(crowd, SIGINT);
    expect_no_trace_of_a_move(shop);
}

SCENARIO(a_mover_that_is_killed_while_it_waits_for_its_slot_leaves_none, TWO_DATABASES) {
    const struct route route = route_of("ada");
    PGconn *writer = PQconnectdb(shop_fact(shop, text("order_databases.%u", route.home)));
    sql_in(writer, "BEGIN; SELECT pg_current_xact_id()");
    const struct program mover = operator_starts(shop, "%s", moving_away(route));
    expect_rows(route.home, "SELECT slot_name FROM pg_replication_slots");
    expect_like(shard_list(shop, 0), "{'moves': [{'step': 'plan', 'running': true}]}");
    expect_complaint(operator_runs(shop, "shard move --abort"), "another `orderly shard` is at work");
    ending_after(mover, SIGKILL);
    expect_success(operator_runs(shop, "shard move --abort"));
    PQfinish(writer);
    expect_no_trace_of_a_move(shop);
}

SCENARIO(an_abort_in_the_middle_of_the_copy_drops_the_slots_of_the_tables_too, TWO_DATABASES) {
    const struct route route = route_of("ada");
    given_disputed_order(shop, "ada");
    shard_moves_away(shop, route, "--until prepare");
    PGconn *writer = PQconnectdb(shop_fact(shop, text("order_databases.%u", route.home)));
    sql_in(writer, "BEGIN; SELECT pg_current_xact_id()");
    const struct program mover = operator_starts(shop, "shard move --resume");
    expect_rows(route.home, "SELECT slot_name FROM pg_replication_slots WHERE slot_name LIKE '%sync%'");
    ending_after(mover, SIGKILL);
    expect_success(operator_runs(shop, "shard move --abort"));
    expect_no_trace_of_a_move(shop);
    PQfinish(writer);
}

SCENARIO(a_switch_that_cannot_be_made_in_time_thaws_and_ctrl_c_waits_for_that, TWO_DATABASES) {
    const struct route route = route_of("ada");
    const struct order order = given_disputed_order(shop, "ada");
    PGconn *reader = long_reader_begins(route.away);
    const struct program mover = operator_starts(shop, "%s", moving_away(route));
    expect_rows(route.home, "SELECT step FROM orders.shard_move WHERE is_in_doubt");
    EXPECT(WIFSIGNALED(ending_after(mover, SIGINT)));
    expect_text(
        sql_in(order_database(shop, route.home), "SELECT frozen, step FROM orders.ownership, orders.shard_move"),
        "0 verify");
    expect_served(shop, order);
    PQfinish(reader);
    expect_success(operator_runs(shop, "shard move --abort"));
    expect_no_trace_of_a_move(shop);
}

SCENARIO(a_mover_whose_output_is_stuck_keeps_no_buyer_paused, TWO_DATABASES) {
    const struct route route = route_of("ada");
    const struct order order = given_disputed_order(shop, "ada");
    shard_moves_away(shop, route, "--until verify");
    const char *path = text("%s/%s", shop->stack->folder, own("terminal"));
    EXPECT(mkfifo(path, S_IRWXU) == 0);
    const int terminal = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    PGconn *reader = long_reader_begins(route.home);
    struct command resuming = operator_command(shop, "shard move --resume");
    resuming.output = open(path, O_WRONLY | O_CLOEXEC);
    const struct program mover = program_starts(resuming);
    expect_rows(route.home, "SELECT pid FROM pg_locks WHERE relation = 'orders.ownership'::regclass AND NOT granted");
    while (write(terminal, "", 1) == 1)
        continue;
    PQfinish(reader);
    expect_rows(route.home, "SELECT step FROM orders.shard_move WHERE step = 'release'");
    expect_served(shop, order);
    EXPECT(read(terminal, (char[PIPE_BUF]){0}, PIPE_BUF) == PIPE_BUF);
    expect_success(program_ends(mover));
    shard_moves_home(shop, route);
}

SCENARIO(a_switch_in_doubt_is_not_aborted_until_the_target_answers, TWO_DATABASES) {
    const char *buyer = buyer_at_home_in(0);
    const struct order order = given_disputed_order(shop, buyer);
    shard_moves_away(shop, route_of(buyer), "--until freeze");
    sql(shop, "UPDATE orders.shard_move SET is_in_doubt = true"); /* a mover's last words before the switch */
    process_freezes(shop, FURTHER_SERVER);
    expect_complaint(operator_runs(shop, "shard move --abort"), "only orders1 knows whether it has switched");
    process_thaws(shop, FURTHER_SERVER);
    expect_success(operator_runs(shop, "shard move --abort"));
    expect_no_trace_of_a_move(shop);
    expect_served(shop, order);
}

SCENARIO(an_abort_without_the_target_thaws_and_drops_the_slot, TWO_DATABASES) {
    const char *buyer = buyer_at_home_in(0);
    const struct order order = given_disputed_order(shop, buyer);
    shard_moves_away(shop, route_of(buyer), "--until freeze");
    process_freezes(shop, FURTHER_SERVER);
    expect_complaint(operator_runs(shop, "shard move --abort"), "needs `--abort` once it is back");
    expect_text(sql(shop, "SELECT count(*) FROM pg_replication_slots"), "0");
    expect_served(shop, order);
    process_thaws(shop, FURTHER_SERVER);
    expect_like(shard_list(shop, 1), "{'moves': [{'aborting': true}]}");
    expect_complaint(operator_runs(shop, "shard move --resume"), "is being aborted");
    expect_success(operator_runs(shop, "shard move --abort"));
    expect_no_trace_of_a_move(shop);
}

SCENARIO(a_mover_outlasts_the_crash_of_its_target_and_of_its_source, TWO_DATABASES) {
    const char *buyer = buyer_at_home_in(0);
    const struct route route = route_of(buyer);
    const struct order order = given_disputed_order(shop, buyer);
    for (unsigned source = 0; source <= 1; source++) {
        PGconn *reader = long_reader_begins(1);
        const struct program mover = operator_starts(shop, "shard move --shards %u --to %u", route.shard, 1 - source);
        expect_rows(
            1,
            "SELECT pid FROM pg_locks WHERE relation = 'orders.ownership'::regclass AND mode = 'AccessExclusiveLock'");
        process_is_killed(shop, FURTHER_SERVER);
        expect_success(program_ends(mover));
        PQfinish(reader);
        shop_recovers(shop);
        expect_text(rows_of_shard(shop, source, route.shard), "");
        expect_no_trace_of_a_move(shop);
        expect_served(shop, order);
    }
}

SCENARIO(a_move_whose_slot_is_gone_says_so, TWO_DATABASES) {
    const struct route route = route_of("ada");
    shard_moves_away(shop, route, "--until prepare");
    sql_in(order_database(shop, route.home), "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
    expect_complaint(operator_runs(shop, "shard move --resume"), "has lost the move's slot");
    expect_success(operator_runs(shop, "shard move --abort"));
    expect_no_trace_of_a_move(shop);
}

SCENARIO(a_copy_that_keeps_failing_is_given_up, TWO_DATABASES) {
    const struct route route = route_of("ada");
    given_disputed_order(shop, "ada");
    sql_in(order_database(shop, route.away),
           "ALTER TABLE orders.orders ADD CONSTRAINT mistake CHECK (buyer <> '$ada')");
    expect_complaint(operator_runs(shop, "%s", moving_away(route)), "is failing or stuck");
    expect_success(operator_runs(shop, "shard move --abort"));
    sql_in(order_database(shop, route.away), "ALTER TABLE orders.orders DROP CONSTRAINT mistake");
    expect_no_trace_of_a_move(shop);
}
