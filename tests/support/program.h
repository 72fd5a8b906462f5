/* Running programs: Orderly's own, servers and tools. None of them sees the user's ORDERLY_* variables. */
#pragma once

#include "tests/support/story.h"

#include <sys/types.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct command {
    const char *const *words;
    const char *const *settings; /* NAME=VALUE */
    const char *program;         /* a path, or a name on the PATH; the orderly that was built if NULL */
    const char *folder;          /* where it runs; the root if NULL */
    int output, errors;          /* descriptors for it to write to, which are closed here; 0 collects what it writes */
    int orphan_signal;           /* what it gets if the test ends first; SIGKILL if 0 */
    bool is_unprivileged;        /* under root, it runs as nobody */
};

struct program {
    pid_t pid;
    int output, errors; /* files that collect them, or 0 */
};

struct outcome {
    int status; /* -1 after a signal */
    const char *output, *errors;
};

/* The line is split as a shell would, but nothing in it is expanded. */
struct command command_line(const char *format, ...) PRINTF(1);

struct program program_starts(struct command command);
/* Waits for its end. */
struct outcome program_ends(struct program program);
#define RUN(...) program_ends(program_starts((struct command){__VA_ARGS__}))
#define ORDERLY(...) RUN(WORDS(__VA_ARGS__))
#define program_runs(...) program_ends(program_starts(command_line(__VA_ARGS__)))

/* These return the output. `words` must be among the errors. */
#define expect_failure(outcome, status, words) expect_outcome(outcome, status, words, __FILE__, __LINE__)
#define expect_complaint(outcome, words) expect_failure(outcome, 1, words)
#define expect_wrong_usage(outcome, words) expect_failure(outcome, 2, words)
#define expect_success(outcome) expect_failure(outcome, 0, "")
/* The same, less the last line break. */
#define expect_line(outcome) g_strchomp(text("%s", expect_success(outcome)))
const char *expect_outcome(struct outcome outcome, int status, const char *words, const char *file, int line);

/* The script in a page's `sh` block of that number, from 1. */
const char *shell_block(const char *page, size_t number);

/* The user of unprivileged programs. */
uid_t unprivileged_user(void);
