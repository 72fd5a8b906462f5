/* When a job is tried next, and which try decides that. It is pure, so that rules can use it; common/jobs stores and
 * runs it. */
#pragma once

#include "common/base/random.h"

#include <stdbool.h>

struct schedule {
    int64_t due_at;   /* 0 for never. During a try, when its lease ends */
    int64_t calls;    /* tries begun. The count at its beginning is a try's lease */
    int64_t failures; /* tries in a row that had no usable answer */
    int64_t checks;   /* for a job that polls: answers since the last change */
    bool is_leased;
};

/* A try in flight loses its lease: its answer will count, but it no longer decides what comes next. */
static inline void schedule_at(struct schedule *schedule, int64_t due_at) {
    schedule->due_at = due_at;
    schedule->is_leased = false;
}

/* Makes it due, unless a try is in flight. */
static inline void schedule_now(struct schedule *schedule, int64_t now) {
    if (!schedule->is_leased && (!schedule->due_at || schedule->due_at > now))
        schedule_at(schedule, now);
}

/* Counts a failure, and backs off from `first` up to `longest`. */
static inline void schedule_retry(struct schedule *schedule, int64_t now, int64_t first, int64_t longest) {
    schedule_at(schedule, now + backoff(first, longest, schedule->failures++));
}

static inline bool schedule_is_leased_by(const struct schedule *schedule, int64_t lease) {
    return schedule->is_leased && schedule->calls == lease;
}

/* Whether the failure after that many is the 1st, 2nd, 4th, 8th, ... in a row. */
static inline bool is_failure_worth_logging(int64_t failures_before) {
    return (failures_before & (failures_before + 1)) == 0;
}
