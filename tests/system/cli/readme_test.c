#include "tests/support/stack_fixture.h"

UNIT(the_lines_in_the_readme_buy_and_pay_for_a_kettle) {
    struct stack *stack = new_stack();
    g_free(stack->dir);
    stack->dir = g_build_filename(stack->folder, "orderly", NULL);
    const char *const *home = WORDS(text("XDG_STATE_HOME=%s", stack->folder));
    stack_comes_up(stack, (struct command){WORDS("up", "--demo", "--port", text("%d", stack->port)), home});

    const char *output =
        expect_success(RUN(WORDS("-euo", "pipefail", "-c", shell_block("README.md", 2)), home, "/bin/bash"));
    ck_assert_ptr_nonnull(strstr(output, "\"buyer\": \"ada\""));
    expect_soon(as_staff(shop_of(stack), "GET /admin/v1/skus/kettle"), 200, "{'sold': 1}");
}
