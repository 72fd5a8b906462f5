/* For a UNIT that needs a stack to itself, because it starts or stops one in a way of its own. */
#pragma once

#include "tests/support/actions.h"
#include "tests/support/unit.h"

/* A folder that only its owner can enter, and free ports. Once the test ends, a running stack must stop cleanly. */
struct stack *new_stack(void);
/* Returns once all is ready. */
void stack_comes_up(struct stack *stack, struct command up);
/* A new one with one replica and the default settings. */
struct stack *running_stack(void);
void stack_goes_down(struct stack *stack);
struct shop *shop_of(struct stack *stack);
