/* One `orderly up`, in a temporary folder and on ports of its own. */
#pragma once

#include "common/base/error.h"
#include "tests/support/program.h"

enum { STACK_REPLICAS = 2, MAX_PROCESSES = 32 };

struct stack {
    char *folder; /* holds `dir`, and what `up` printed; "{folder}" in settings */
    char *dir;    /* given as --dir */
    int port, port_lock;
    int spare_port; /* for a server of the scenario's own; "{spare_port}" in settings */
    pid_t up;
    json_t *status; /* what `orderly status --json` last printed */
    pid_t *paused;  /* shared with each scenario's process, so that a crash leaves nothing paused */
};

/* Makes the folder and reserves the ports. */
MUST_CHECK bool stack_prepare(struct stack *stack, struct error *err);
/* The words of `orderly up` for it, with one more option or NULL. */
const char *const *up_words(const struct stack *stack, const char *option);
/* `orderly up` as scenarios have it: with STACK_REPLICAS and no limit on a buyer's rate. `settings` are NAME=VALUE
 * pairs and --option=VALUE, separated by spaces. */
struct command up_for_scenarios(const struct stack *stack, const char *settings);
/* Runs that `orderly up`, and returns once all is ready. */
MUST_CHECK bool stack_launch(struct stack *stack, struct command up, struct error *err);
MUST_CHECK bool stack_await_ready(struct stack *stack, struct error *err);
/* Fails, and keeps the former status, unless all is ready. */
MUST_CHECK bool stack_read_status(struct stack *stack, struct error *err);
/* Fails unless `up` exits with 0, leaves no process and logged no crash. A file of this name in `folder` allows
 * crashes. */
#define CRASHES_EXPECTED "crashes-expected"
MUST_CHECK bool stack_stop(struct stack *stack, struct error *err);
/* Removes the folder, unless SCENARIO_KEEP is set. */
void stack_drop(struct stack *stack);

/* Of the first replica, from the latest status. */
pid_t stack_pid_of(const struct stack *stack, const char *name);
/* One of the settings that --dir stands for. */
const char *stack_setting(const struct stack *stack, const char *name);

/* Every line of every log, to be freed with g_strfreev. */
char **stack_log_lines(const struct stack *stack);
/* Prints the latest lines that are more than routine. */
void stack_print_warnings(const struct stack *stack);

MUST_CHECK bool remove_tree(const char *path);
