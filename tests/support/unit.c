#include "tests/support/unit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HANG_SECONDS = 120, EXIT_SKIPPED = 77 };

static struct arena arena;
struct arena *const test_arena = &arena;

static Suite *suite;
static int skipped;

static void drop_arena(void) {
    arena_drop(&arena);
}

static bool is_chosen(const TTest *test) {
    const char *chosen = getenv("CK_RUN_CASE");
    return !chosen || strcmp(chosen, test->name) == 0;
}

void unit_register(const TTest *test, const char *(*reason_to_skip)(void)) {
    if (!suite)
        suite = suite_create(program_invocation_short_name);
    const char *reason = reason_to_skip && is_chosen(test) ? reason_to_skip() : NULL;
    if (reason) {
        fprintf(stderr, "SKIPPED %s: %s\n", test->name, reason);
        skipped++;
        return;
    }
    TCase *alone = tcase_create(test->name);
    tcase_set_timeout(alone, HANG_SECONDS);
    tcase_add_checked_fixture(alone, NULL, drop_arena);
    tcase_add_test(alone, test);
    suite_add_tcase(suite, alone);
}

int main(void) {
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) + skipped > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    if (skipped > 0)
        printf("%d skipped\n", skipped);
    if (!passed)
        return EXIT_FAILURE;
    return skipped > 0 ? EXIT_SKIPPED : EXIT_SUCCESS;
}
