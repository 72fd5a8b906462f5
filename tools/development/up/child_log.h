/* A child writes straight to its own file, so that no log line waits for `up`. */
#pragma once

#include "common/base/arena.h"

#include <sys/types.h>

enum { MAX_LOG_BYTES = 32 << 20 };

struct child_log {
    const char *path;
    int descriptor;  /* for appending */
    off_t run_start; /* where the child's latest run began */
};

MUST_CHECK bool child_log_open(struct child_log *log, const char *path, struct error *err);
void child_log_begin_run(struct child_log *log);
/* Once the file has passed MAX_LOG_BYTES, moves its text to PATH.1. A line written at that instant may be lost. */
void child_log_trim(struct child_log *log);
/* The last lines of the latest run, short enough for an error message. */
const char *child_log_last_words(const struct child_log *log, struct arena *arena);
