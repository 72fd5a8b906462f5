#include "tests/support/unit.h"

#include <errno.h>

enum { HANG_SECONDS = 120 };

static struct arena arena;
struct arena *const test_arena = &arena;

static Suite *suite;

static void drop_arena(void) {
    arena_drop(&arena);
}

void unit_register(const TTest *test) {
    if (!suite)
        suite = suite_create(program_invocation_short_name);
    TCase *alone = tcase_create(test->name);
    tcase_set_timeout(alone, HANG_SECONDS);
    tcase_add_checked_fixture(alone, NULL, drop_arena);
    tcase_add_test(alone, test);
    suite_add_tcase(suite, alone);
}

int main(void) {
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return !passed;
}
