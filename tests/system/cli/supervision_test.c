/* What `up` does about children that die, freeze or write too much. */
#include "tests/support/stack_fixture.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LOG_BYTES = 32 << 20 };

/* An orphan that nobody has collected yet counts as gone. */
static bool is_gone(pid_t pid) {
    g_autofree char *line = NULL;
    return !g_file_get_contents(text("/proc/%d/stat", pid), &line, NULL, NULL) || strstr(line, ") Z ");
}

static void kill_and_await_replacement(struct stack *stack, const char *name) {
    const pid_t killed = stack_pid_of(stack, name);
    struct error err = {.message = "its pid is the old one"};
    ck_assert_int_eq(kill(killed, SIGKILL), 0);
    EVENTUALLY(stack_read_status(stack, &err) && stack_pid_of(stack, name) != killed, "%s is not back: %s", name,
               err.message);
}

UNIT(a_killed_child_is_replaced_and_no_other) {
    struct stack *stack = running_stack();
    const pid_t bystander = stack_pid_of(stack, "inventory");
    for (const char *const *name = WORDS("gateway", "timeout", "timeout", "sandbox", "nats", "postgres"); *name; name++)
        kill_and_await_replacement(stack, *name);
    ck_assert_int_eq(stack_pid_of(stack, "inventory"), bystander);
}

UNIT(a_frozen_backend_does_not_keep_postgres_from_coming_back) {
    struct stack *stack = running_stack();
    PGconn *session = database_session(shop_of(stack));
    sql_in(session, "CREATE TABLE kept AS SELECT 7 AS n");
    ck_assert_int_eq(kill(PQbackendPID(session), SIGSTOP), 0);

    kill_and_await_replacement(stack, "postgres");
    ck_assert(is_gone(PQbackendPID(session)));
    ck_assert_str_eq(sql_in(database_session(shop_of(stack)), "SELECT n FROM kept"), "7");
}

UNIT(status_names_a_frozen_child_and_up_still_stops) {
    struct stack *stack = running_stack();
    ck_assert_int_eq(kill(stack_pid_of(stack, "timeout"), SIGSTOP), 0);
    struct outcome outcome;
    EVENTUALLY(strstr((outcome = ORDERLY("status", "--dir", stack->dir, "--json")).errors, "stopped by a signal"),
               "status says \"%s\"", outcome.errors);
    const char *printed = expect_failure(outcome, 1, "timeout is not ready");
    expect_like(json_from(printed, strlen(printed)), "{'ready': false, 'admin_url': '*'}");

    ck_assert_int_eq(kill(stack_pid_of(stack, "postgres"), SIGSTOP), 0);
    stack_goes_down(stack);
}

UNIT(no_child_outlives_a_killed_up_and_the_next_up_recovers) {
    struct stack *stack = running_stack();
    const pid_t backend = PQbackendPID(database_session(shop_of(stack)));
    ck_assert_int_eq(kill(stack_pid_of(stack, "order"), SIGSTOP), 0);
    ck_assert_int_eq(kill(stack_pid_of(stack, "postgres"), SIGSTOP), 0);
    ck_assert_int_eq(kill(stack->up, SIGKILL), 0);
    ck_assert_int_eq(waitpid(stack->up, NULL, 0), stack->up);

    EACH_ELEMENT (process, value_at(stack->status, "processes")) {
        EVENTUALLY(is_gone((pid_t)number_at(process, "pid")), "%s lives on", text_at(process, "name"));
    }
    EVENTUALLY(is_gone(backend), "a backend lives on");
    expect_failure(ORDERLY("status", "--dir", stack->dir), 1, "no stack is running");
    stack_comes_up(stack, (struct command){up_words(stack, NULL)});
}

UNIT(a_log_that_outgrows_its_bound_is_moved_aside) {
    struct stack *stack = running_stack();
    const char *path = text("%s/logs/timeout.log", stack->dir);
    ck_assert_int_eq(truncate(path, MAX_LOG_BYTES + 1), 0);

    struct stat log;
    EVENTUALLY(stat(path, &log) == 0 && log.st_size < MAX_LOG_BYTES, "the log is still large");
    stack_goes_down(stack);
    g_autofree char *older = NULL, *newer = NULL;
    ck_assert(g_file_get_contents(text("%s.1", path), &older, NULL, NULL) && strstr(older, "\"started\""));
    ck_assert(g_file_get_contents(path, &newer, NULL, NULL) && strstr(newer, "\"stopping\""));
}
