/* Runs the real `orderly`. What these functions return lives until the test ends. */
#pragma once

#include "tests/support/database.h"
#include "tests/support/unit.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct command {
    const char *const *words;
    const char *const *settings; /* NAME=VALUE; the test's own ORDERLY_ variables are never passed on */
    const char *program;         /* a path; the orderly that was built if NULL */
    bool is_unprivileged;        /* under root, it runs as nobody */
};

struct outcome {
    int status; /* -1 after a signal */
    const char *output, *errors;
};

struct running {
    pid_t pid;
    int output, errors;
};

struct running begin(struct command command);
struct outcome finish(struct running running);
#define RUN(...) finish(begin((struct command){__VA_ARGS__}))
#define ORDERLY(...) RUN(WORDS(__VA_ARGS__))

/* Returns its output, less the last line break. */
#define expect_success(outcome) check_outcome(outcome, 0, "", __FILE__, __LINE__)
#define expect_failure(outcome, status, words) check_outcome(outcome, status, words, __FILE__, __LINE__)
const char *check_outcome(struct outcome outcome, int status, const char *words, const char *file, int line);

/* A folder that only its owner can enter, and free ports. Once the test ends, a running stack must stop cleanly. */
struct stack *new_stack(void);
/* The words of `orderly up` for it, with one more option or NULL. */
const char *const *up_words(const struct stack *stack, const char *option);
/* Returns once all is ready. */
void stack_comes_up(struct stack *stack, struct command up);
struct stack *running_stack(void);
void stack_goes_down(struct stack *stack);

/* From the latest status. */
pid_t pid_of(const struct stack *stack, const char *name);
/* One of the settings that --dir stands for. */
const char *setting_of(const struct stack *stack, const char *name);
PGconn *connect_to(const char *url);
/* Copies the programs to where any user can run them, and gives that folder. */
const char *copy_of_programs(const struct stack *stack);
