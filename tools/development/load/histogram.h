/* Latencies in microseconds, in fixed memory. A percentile is never too low, and at most 1/64 too high. */
#pragma once

#include <stdint.h>

enum {
    HISTOGRAM_PRECISION_BITS = 6,
    HISTOGRAM_RANGE_BITS = 37, /* more than a day */
    HISTOGRAM_BUCKETS = (HISTOGRAM_RANGE_BITS - HISTOGRAM_PRECISION_BITS + 1) << HISTOGRAM_PRECISION_BITS,
};

/* Starts as {0}. */
struct histogram {
    int64_t count, max;
    int64_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, int64_t value);
/* Zero if it is empty; the 100th is the exact maximum. */
int64_t histogram_percentile(const struct histogram *histogram, int percent);

static inline double histogram_ms(const struct histogram *histogram, int percent) {
    return (double)histogram_percentile(histogram, percent) / 1000;
}
