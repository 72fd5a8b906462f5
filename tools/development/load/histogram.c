#include "tools/development/load/histogram.h"

#include <glib.h>

/* Each doubling of the value is cut into 64 buckets. Values below 128 have one each. */
static int bucket_of(int64_t value) {
    const int shift = MAX((int)g_bit_storage((gulong)value) - HISTOGRAM_PRECISION_BITS - 1, 0);
    return (shift << HISTOGRAM_PRECISION_BITS) + (int)(value >> shift);
}

static int64_t top_of(int bucket) {
    const int shift = MAX((bucket >> HISTOGRAM_PRECISION_BITS) - 1, 0);
    return ((int64_t)(bucket - (shift << HISTOGRAM_PRECISION_BITS) + 1) << shift) - 1;
}

void histogram_add(struct histogram *histogram, int64_t value) {
    value = CLAMP(value, 0, (INT64_C(1) << HISTOGRAM_RANGE_BITS) - 1);
    histogram->buckets[bucket_of(value)]++;
    histogram->count++;
    histogram->max = MAX(histogram->max, value);
}

int64_t histogram_percentile(const struct histogram *histogram, int percent) {
    int64_t wanted = (histogram->count * percent + 99) / 100;
    int bucket = 0;
    while ((wanted -= histogram->buckets[bucket]) > 0)
        bucket++;
    return MIN(top_of(bucket), histogram->max);
}
