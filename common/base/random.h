/* All randomness comes from random_fill, which is all that random.c holds, so a test can link another in its place. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Fit for secrets. */
void random_fill(void *out, size_t size);

/* From 0 up to, but without, a positive bound. */
static inline int64_t random_below(int64_t bound) {
    uint64_t number = 0;
    random_fill(&number, sizeof number);
    return (int64_t)(number % (uint64_t)bound);
}

/* Doubles from `first` with each failure, up to `longest`, less a random part of up to a quarter. */
static inline int64_t backoff(int64_t first, int64_t longest, int64_t failures) {
    const int64_t full = MIN(first << CLAMP(failures, 0, 20), longest);
    return full - random_below(full / 4 + 1);
}
