/* Running a program to its end, as an operator would. */
#pragma once

#include "tests/support/shop.h"

struct ending {
    int status; /* -1 after a signal */
    const char *output, *errors;
};

/* The command line is split as a shell would, but nothing in it is expanded. */
struct ending program_runs(const char *format, ...) PRINTF(1);
/* `orderly WORDS --dir D`, for the shop's stack. */
struct ending operator_runs(struct shop *shop, const char *words_format, ...) PRINTF(2);
/* Returns the output. */
const char *expect_done(struct ending ending);
void expect_complaint(struct ending ending, const char *words);
/* The same with status 2. */
void expect_wrong_usage(struct ending ending, const char *words);

/* As operator_runs, but in the background and without output. */
pid_t operator_starts(struct shop *shop, const char *words);
/* The same with its standard output on that descriptor, which is closed here. */
pid_t operator_starts_into(struct shop *shop, const char *words, int output);
void expect_success_of(pid_t program);
