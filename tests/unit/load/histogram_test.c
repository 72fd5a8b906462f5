#include "tests/support/unit.h"
#include "tools/development/load/histogram.h"

static struct histogram histogram;

static int ascending(const void *first, const void *second) {
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

UNIT(percentiles_are_close_to_those_of_the_sorted_values) {
    enum { COUNT = 5000 };
    static int64_t values[COUNT];
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int i = 0; i < COUNT; i++) {
        values[i] = (int64_t)g_rand_int(random) << 4 >> g_rand_int_range(random, 0, 36);
        histogram_add(&histogram, values[i]);
    }
    qsort(values, COUNT, sizeof *values, ascending);
    for (int percent = 1; percent <= 100; percent++) {
        const int64_t exact = values[COUNT * percent / 100 - 1];
        ck_assert_int_ge(histogram_percentile(&histogram, percent), exact);
        ck_assert_int_le(histogram_percentile(&histogram, percent), exact + exact / 64);
    }
    ck_assert_int_eq(histogram_percentile(&histogram, 100), values[COUNT - 1]);
}

UNIT(an_empty_histogram_and_values_out_of_range_are_harmless) {
    ck_assert_int_eq(histogram_percentile(&histogram, 99), 0);
    histogram_add(&histogram, -5);
    histogram_add(&histogram, INT64_MAX);
    ck_assert_int_eq(histogram_percentile(&histogram, 50), 0);
    ck_assert_int_eq(histogram_percentile(&histogram, 100), (INT64_C(1) << HISTOGRAM_RANGE_BITS) - 1);
}
