/* Token buckets. Each is one number: the time at which it will be full again, in any unit. */
#pragma once

#include <stdint.h>

struct rate {
    int64_t interval; /* the time that one token takes to come back */
    int64_t burst;
};

/* Takes a token and returns 0, or returns the time until there is one. A full bucket is 0. */
int64_t bucket_take(int64_t *full_at, struct rate rate, int64_t now);

/* Buckets by key, in a fixed 4 MiB. When room runs out, the fullest bucket is forgotten first: a crowd of new buyers
 * pushes out its own, and not the empty bucket of a bot. */
enum { LIMITER_SETS = 1 << 16, LIMITER_WAYS = 4 };
struct limiter {
    struct limiter_slot {
        uint64_t key;
        int64_t full_at;
    } sets[LIMITER_SETS][LIMITER_WAYS];
};

/* Like bucket_take. The key must be a well-mixed hash. */
int64_t limiter_take(struct limiter *limiter, uint64_t key, struct rate rate, int64_t now);
