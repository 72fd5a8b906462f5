#include "tests/support/stack_fixture.h"

#include <sys/stat.h>

static void release_stack(void *argument) {
    struct stack *stack = argument;
    if (stack->up)
        stack_goes_down(stack);
    stack_drop(stack);
}

struct stack *new_stack(void) {
    struct stack *stack = arena_defer(test_arena, release_stack, ARENA_NEW(test_arena, struct stack, 0));
    struct error err;
    ck_assert_msg(stack_prepare(stack, &err), "%s", err.message);
    ck_assert_int_eq(mkdir(stack->dir, 0700), 0);
    return stack;
}

void stack_comes_up(struct stack *stack, struct command up) {
    struct error err;
    if (!stack_launch(stack, up, &err)) {
        stack_print_warnings(stack);
        ck_abort_msg("%s", err.message);
    }
}

struct stack *running_stack(void) {
    struct stack *stack = new_stack();
    stack_comes_up(stack, (struct command){up_words(stack, NULL)});
    return stack;
}

void stack_goes_down(struct stack *stack) {
    struct error err;
    ck_assert_msg(stack_stop(stack, &err), "%s", err.message);
}

struct shop *shop_of(struct stack *stack) {
    return ARENA_NEW(test_arena, struct shop, .stack = stack);
}
