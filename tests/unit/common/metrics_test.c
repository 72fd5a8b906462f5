#include "common/domain/messages.h"
#include "common/telemetry/metrics.h"
#include "tests/support/unit.h"

METRIC(waits, BUSINESS, "test_wait_seconds", "Waits.", .buckets = (const int64_t[]){10, 1500, 0});
METRIC(calls, BUSINESS, "test_calls_total", "Calls.", "provider", .live = READING__KIND__PAID);
METRIC(depths, BUSINESS, "test_depth", "Depths.", "queue", .is_per_database = true);

static void expect_written(const char *lines) {
    g_autoptr(GString) out = g_string_new(NULL);
    metrics_write(out);
    ck_assert_msg(strstr(out->str, lines), "%s", out->str);
}

UNIT(a_histogram_of_milliseconds_is_written_cumulatively_in_seconds) {
    metric_observe(&waits, 10);
    metric_observe(&waits, 11);
    metric_observe(&waits, 2000);
    expect_written("# TYPE test_wait_seconds histogram\n"
                   "test_wait_seconds_bucket{le=\"0.01\"} 1\n"
                   "test_wait_seconds_bucket{le=\"1.5\"} 2\n"
                   "test_wait_seconds_bucket{le=\"+Inf\"} 3\n"
                   "test_wait_seconds_sum 2.021\n"
                   "test_wait_seconds_count 3\n");
}

UNIT(labels_past_the_bound_share_one_series) {
    for (int i = 0; i < METRIC_MAX_SERIES + 9; i++) {
        g_autofree char *name = g_strdup_printf("p%d", i);
        metric_add(&calls, metric_series(&calls, name), 1);
    }
    g_autofree char *last = g_strdup_printf("p%d", METRIC_MAX_SERIES - 2);
    metric_add(&calls, metric_series(&calls, last), 1);
    expect_written("\"} 2\ntest_calls_total{provider=\"other\"} 10\n");
}

UNIT(each_database_has_its_own_part_of_a_gauge) {
    struct metric *first = metric_part(&depths, "orders"), *second = metric_part(&depths, "orders1");
    metric_set(first, metric_series(first, "a"), 1);
    metric_set(second, metric_series(second, "a"), 2);
    expect_written("# TYPE test_depth gauge\n"
                   "test_depth{queue=\"a\",database=\"orders1\"} 2\n"
                   "test_depth{queue=\"a\",database=\"orders\"} 1\n");
}

static int64_t sampled_calls(void) {
    SCOPED(arena) arena = {0};
    const sample_list samples = metrics_sample(&arena);
    EACH (sample, samples)
        if (sample->live == READING__KIND__PAID)
            return sample->series[0];
    return -1;
}

UNIT(a_sample_holds_what_a_counter_gained_since_the_last) {
    sampled_calls();
    metric_add(&calls, 0, 5);
    ck_assert_int_eq(sampled_calls(), 5);
    ck_assert_int_eq(sampled_calls(), 0);
}
