/* One program that `up` runs. It never outlives `up`, however that ends. */
#pragma once

#include "tools/development/up/child_log.h"

/* Where a child finds the folder that it was handed as a descriptor. */
#define HANDED_FOLDER "/proc/self/fd/3"

/* Children are stopped in this order. */
enum tier { TIER_GATEWAY, TIER_SERVICE, TIER_STORAGE, TIER_COUNT };

struct account {
    uid_t user;
    gid_t group;
};

struct child {
    const char *name; /* as in the status object */
    unsigned replica;
    enum tier tier;
    int port; /* at which it says whether it is ready */
    bool has_metrics;
    const char *const *argv;
    char **environment;
    const struct account *account; /* NULL for our own */
    int folder;                    /* a descriptor to hand over; 0 for none */
    int stop_signal;
    int false_starts;                                 /* how often it may end before it was ever ready */
    void (*clear_remains)(const struct child *child); /* optional; before each run and after the last */

    struct child_log log;
    pid_t pid; /* of its latest run; 0 before the first */
    bool runs_once, is_wanted, is_running, was_ready;
    int ending; /* the wait status of its last run */
    int64_t started_at, reported_at;
    unsigned starts;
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
