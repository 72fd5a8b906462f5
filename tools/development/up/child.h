/* One program that `up` runs. It never outlives `up`, however that ends. */
#pragma once

#include "common/base/arena.h"

#include <sys/types.h>

/* Where a child finds the folder that it was handed as a descriptor. */
#define HANDED_FOLDER "/proc/self/fd/3"

/* Children are stopped in this order. */
enum tier { TIER_GATEWAY, TIER_SERVICE, TIER_STORAGE, TIER_COUNT };

struct account {
    uid_t user;
    gid_t group;
};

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
const char *child_log_tail(const struct child_log *log, struct arena *arena);

struct child {
    const char *name; /* as in the status object */
    unsigned replica;
    enum tier tier;
    int port;
    int probe_port; /* at which it says whether it is ready; 0 is `port` */
    bool may_hang;  /* then it is killed, and so started again */
    bool has_metrics;
    const char *const *argv;
    char **environment;
    const struct account *account; /* NULL for our own */
    int folder;                    /* a descriptor to hand over; 0 for none */
    int stop_signal;
    int false_starts;                            /* how often it may end before it was ever ready */
    void (*clean_up)(const struct child *child); /* optional; before each run and after the last */

    struct child_log log;
    pid_t pid; /* of its latest run; 0 before the first */
    bool runs_once, is_wanted, is_running, was_ready;
    int ending; /* the wait status of its last run */
    int64_t started_at, reported_at, probed_at;
    unsigned starts, failed_probes;
};

/* A copy of the arguments that lives in the arena. */
#define ARGV(arena, ...)                                                                                               \
    ((const char *const *)arena_copy(arena, (const char *[]){__VA_ARGS__, NULL},                                       \
                                     sizeof((const char *[]){__VA_ARGS__, NULL})))

/* Its absolute path, in the first of the folders that has it (the list ends in NULL) or else on PATH; or NULL. */
const char *child_find_program(struct arena *arena, const char *name, const char *const *folders);

MUST_CHECK bool child_start(struct child *child, struct error *err);
/* Does nothing unless it is running. */
void child_signal(const struct child *child, int signal_number);
/* Such as "exited with status 2". */
const char *child_describe_ending(const struct child *child, struct arena *arena);
