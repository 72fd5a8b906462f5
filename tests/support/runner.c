#include "tests/support/runner.h"

#include "tests/support/actions.h"

#include <check.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { HANG_SECONDS = 300 };

static struct arena registry;
static LIST(struct scenario) scenarios;
static struct stack stack;
static const struct scenario *current;
static struct shop shop = {.stack = &stack};
static volatile sig_atomic_t interrupted;

/* Keeps them sorted by their settings, and otherwise in the order in which they are written. */
void scenario_register(struct scenario scenario) {
    LIST_ADD(&registry, scenarios, scenario);
    struct scenario *place = &scenarios.at[scenarios.count - 1];
    for (; place > scenarios.at && strcmp(place[-1].settings, scenario.settings) > 0; place--)
        *place = place[-1];
    *place = scenario;
}

struct shop *shop_seen_from(const char *file, int line) {
    story_reaches(file, line);
    return &shop;
}

START_TEST(tell_current) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    story_begins((int)(current - scenarios.at) + 1, shop_fact(&shop, "postgres_url"));
    current->tell();
    shop_recovers(&shop);
    provider_recovers(&shop);
    if (!shop.has_archived)
        expect_promises_kept(&shop);
    arena_drop(story_arena);
}
END_TEST

static bool passes(const struct scenario *scenario) {
    current = scenario;
    Suite *suite = suite_create(scenario->name);
    TCase *alone = tcase_create(scenario->name);
    tcase_set_timeout(alone, HANG_SECONDS);
    tcase_add_test(alone, tell_current);
    suite_add_tcase(suite, alone);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_FORK);
    const int64_t began_at = clock_monotonic();
    srunner_run(runner, scenario->name, scenario->name, CK_SILENT);
    TestResult **results = srunner_results(runner);
    const bool passed = tr_rtype(results[0]) == CK_PASS;
    printf("%s %6" PRId64 " ms  %s%s%s\n", passed ? "ok  " : "FAIL", clock_monotonic() - began_at, scenario->name,
           passed ? "" : ": ", passed ? "" : tr_msg(results[0]));
    free(results);
    srunner_free(runner);
    return passed;
}

static bool report(const struct error *err) {
    printf("FAIL %s\n", err->message);
    if (stack.dir)
        stack_print_warnings(&stack);
    return false;
}

static bool ready_stack(const char *settings, struct error *err) {
    if (stack.up)
        return stack_await_ready(&stack, err);
    return stack_prepare(&stack, err) && stack_launch(&stack, up_for_scenarios(&stack, settings), err);
}

static bool close_stack(void) {
    struct error err;
    const bool closed = !stack.up || stack_stop(&stack, &err) || report(&err);
    stack_drop(&stack);
    return closed;
}

static bool is_chosen(const struct scenario *scenario, char **words) {
    for (char **word = words; *word; word++)
        if (strstr(scenario->name, *word))
            return true;
    return !*words;
}

static void note_interruption(G_GNUC_UNUSED int signal) {
    interrupted = true;
}

static void prepare_process(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
    signal(SIGPIPE, SIG_IGN);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) /* a crowd of buyers needs a connection each */
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* Arguments choose the scenarios whose names contain them. */
int main(G_GNUC_UNUSED int argc, char **argv) {
    prepare_process();
    int told = 0, failures = 0;
    EACH (scenario, scenarios) {
        if (interrupted || !is_chosen(scenario, argv + 1))
            continue;
        if (current && strcmp(current->settings, scenario->settings) != 0)
            failures += !close_stack();
        struct error err;
        if (!ready_stack(scenario->settings, &err)) {
            failures += !report(&err);
            break;
        }
        told++;
        if (!passes(scenario)) { /* what it left behind must not fail the next one */
            stack_print_warnings(&stack);
            failures += 1 + !close_stack();
        }
    }
    failures += !close_stack();
    printf("%d scenarios, %d failures\n", told, failures);
    return told == 0 || failures > 0 || interrupted;
}
