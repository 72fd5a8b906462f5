#include "tests/support/stack_fixture.h"

#include <signal.h>
#include <sys/wait.h>

#define BENCH(stack, ...) WORDS("bench", "--dir", (stack)->dir, __VA_ARGS__)

static json_t *report_of(struct outcome outcome) {
    const char *output = expect_success(outcome);
    return json_from(output, strlen(output));
}

static struct stack *stack_with(const char *const *settings) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, NULL), settings});
    return stack;
}

static void expect_one_queued_order(struct stack *stack) {
    EVENTUALLY(shop_metric(shop_of(stack), "gateway", "orderly_placement_backlog{database=\"orders\"}") == 1,
               "no order came");
}

UNIT(each_scenario_leaves_in_the_database_what_it_reports) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, "--replicas=2"), WORDS("ORDERLY_JWT_ISSUER=the \"shop\"")});

    expect_like(
        report_of(RUN(BENCH(stack, "sold-out", "--orders=50", "--json"))),
        "{'stages': [{'requests': {'place': {'done': 50, 'failed': 0}}}], 'books': {'agree': true, 'placed': 0}}");
    expect_like(report_of(RUN(BENCH(stack, "mixed", "--orders=50", "--rate=200", "--json"))),
                "{'stages': [{'first_error': null, 'requests': {'place': {'done': 50}, 'read': {'done': 90},"
                " 'checkout': {'done': 30}, 'pay': {'done': 30}, 'poll': {'done': 30}, 'cancel': {'done': 10},"
                " 'list': {'done': 10}}}], 'books': {'agree': true, 'reserved': 10, 'sold': 30}}");
    ck_assert_str_eq(sql(shop_of(stack), "SELECT status, count(*) FROM orders.orders GROUP BY 1 ORDER BY 1"),
                     "cancelled 10\npaid 30\npending_payment 10");

    expect_like(report_of(RUN(BENCH(stack, "spread", "--orders=300", "--skus=150", "--json"))),
                "{'skus': 150, 'books': {'agree': true, 'placed': 300, 'reserved': 300}}");
    ck_assert_str_eq(sql(shop_of(stack), "SELECT count(*) FROM inventory.sku WHERE reserved = 2"), "150");

    const char *table = expect_success(RUN(BENCH(stack, "hot", "--orders=200")));
    ck_assert_ptr_nonnull(strstr(table, "The books agree: 200 placed"));
    ck_assert_str_eq(sql(shop_of(stack), "SELECT count(*), count(DISTINCT buyer) FROM orders.orders"), "550 550");
}

UNIT(queued_orders_are_followed_to_their_outcome) {
    struct stack *stack = stack_with(WORDS("ORDERLY_MAX_WAITING=1"));
    const json_t *report = report_of(RUN(BENCH(stack, "hot", "--orders=100", "--json")));
    expect_like(report, "{'books': {'agree': true, 'placed': 100, 'unknown': 0}}");
    /* Only a buyer who was told to come back takes that long. */
    ck_assert(json_real_value(value_at(report, "stages.0.requests.place.max_ms")) >= 1000);
}

UNIT(a_stall_counts_against_everyone_who_should_have_been_sent_meanwhile) {
    enum { STALL_MS = 1000 };
    struct stack *stack = running_stack();
    kill(stack_pid_of(stack, "order"), SIGSTOP);
    const struct program bench =
        program_starts((struct command){BENCH(stack, "hot", "--rate=100", "--orders=50", "--connections=1", "--json")});
    expect_one_queued_order(stack);
    clock_reaches(clock_now() + STALL_MS);
    kill(stack_pid_of(stack, "order"), SIGCONT);

    /* Only the first request was in flight during the stall, but all were due in its first half. */
    const json_t *stage = value_at(report_of(program_ends(bench)), "stages.0");
    ck_assert(json_real_value(value_at(stage, "requests.place.p50_ms")) >= STALL_MS / 2.0);
    expect_like(stage, "{'generator': {'kept_rate': false, 'late': 49, 'ran_out_of_connections': true}}");
}

UNIT(a_second_ctrl_c_does_not_wait_for_the_buyers_under_way) {
    struct stack *stack = running_stack();
    kill(stack_pid_of(stack, "order"), SIGSTOP);
    const struct program bench = program_starts((struct command){BENCH(stack, "hot", "--connections=1")});
    expect_one_queued_order(stack);
    int ending = 0;
    EVENTUALLY(kill(bench.pid, SIGINT) == 0 && waitpid(bench.pid, &ending, WNOHANG) > 0, "it goes on");
    ck_assert(WIFSIGNALED(ending));
    kill(stack_pid_of(stack, "order"), SIGCONT);
}

UNIT(a_ramp_stops_at_the_errors_and_draws_its_page) {
    struct stack *stack = stack_with(WORDS("ORDERLY_GLOBAL_RATE=20"));
    const char *path = text("%s/report.html", stack->folder);
    const json_t *report =
        report_of(RUN(BENCH(stack, "hot", "--ramp", "--rate=400", "--duration=300ms", "--json", "--html", path)));
    expect_like(report, "{'stages': [{'offered': 400}, {'offered': 520}], 'knee': {'rate': 0, 'limited_by': 'errors'},"
                        " 'books': {'agree': true}}");

    g_autofree char *page = NULL;
    ck_assert(g_file_get_contents(path, &page, NULL, NULL));
    ck_assert_ptr_nonnull(strstr(page, "<circle"));
    ck_assert_ptr_nonnull(strstr(page, "&quot;code&quot;:&quot;rate_limited&quot;"));
}

UNIT(a_failed_stock_check_fails_the_run) {
    struct stack *stack = running_stack();
    const struct program bench = program_starts((struct command){BENCH(stack, "hot", "--rate=50", "--duration=1m")});
    expect_sql(shop_of(stack), "t", "SELECT EXISTS (SELECT FROM orders.orders)");
    sql(shop_of(stack), "UPDATE inventory.sku SET available = available - 1");
    kill(bench.pid, SIGINT);
    expect_failure(program_ends(bench), 1, "the books do not agree: 1000000000 units were stocked, but 999999999 are");
}

UNIT(bad_options_are_named_before_anything_is_sent) {
    const struct stack *unused = new_stack();
    const char *nobody = text("http://127.0.0.1:%d", unused->port);
    const char *const *settings = WORDS(text("ORDERLY_ADMIN_URL=%s", nobody), "ORDERLY_ADMIN_TOKEN=x",
                                        "ORDERLY_JWT_SECRET=0123456789abcdef0123456789abcdef");
    expect_failure(RUN(WORDS("bench"), settings), 2, "SCENARIO is missing");
    expect_failure(RUN(WORDS("bench", "warm"), settings), 2, "must be hot, spread, sold-out, mixed");
    expect_failure(RUN(WORDS("bench", "hot", "--rate=0"), settings), 2, "--rate is 0");
    expect_failure(RUN(WORDS("bench", "hot", "--duration=soon"), settings), 2, "--duration");
    expect_failure(RUN(WORDS("bench", "hot", "--ramp", "--orders=5"), settings), 2, "cannot go with --ramp");
    expect_failure(RUN(WORDS("bench", "hot"), settings), 1, "--gateway is missing");
    expect_failure(RUN(WORDS("bench", "hot", "--gateway", text("https://127.0.0.1:%d", unused->port)), settings), 1,
                   "speaks no TLS");
    expect_failure(RUN(WORDS("bench", "hot", "--gateway", nobody, "--html", unused->dir), settings), 1,
                   "could not write");
    expect_failure(RUN(WORDS("bench", "hot", "--gateway", nobody), settings), 1, "so nothing was written");
}
