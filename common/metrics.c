#include "common/metrics.h"

#include "common/pb.h"

#include <inttypes.h>

static struct metric *all_metrics;

void metric_register(struct metric *metric) {
    metric->next = all_metrics;
    all_metrics = metric;
}

void metric_add(struct metric *metric, unsigned series, int64_t amount) {
    if (series < METRIC_MAX_SERIES)
        atomic_fetch_add_explicit(&metric->series[series], amount, memory_order_relaxed);
}

void metric_set(struct metric *metric, int64_t value) {
    atomic_store(&metric->series[0], value);
}

void metrics_write(GString *out) {
    for (struct metric *metric = all_metrics; metric; metric = metric->next) {
        g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
                               g_str_has_suffix(metric->name, "_total") ? "counter" : "gauge");
        if (!metric->by) {
            g_string_append_printf(out, "%s %" PRId64 "\n", metric->name, atomic_load(&metric->series[0]));
            continue;
        }
        for (int series = 1; series < METRIC_MAX_SERIES; series++) {
            const struct short_text value = pb_enum_name(metric->by, series);
            if (*value.text)
                g_string_append_printf(out, "%s{%s=\"%s\"} %" PRId64 "\n", metric->name, metric->label, value.text,
                                       atomic_load(&metric->series[series]));
        }
    }
}
