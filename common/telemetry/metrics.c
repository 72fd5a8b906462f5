#include "common/telemetry/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const int64_t latency_buckets[] = {2,   3,   5,   7,   10,   15,   25,   35,    50,    75,
                                   100, 150, 250, 500, 1000, 2500, 5000, 10000, 30000, 0};

static struct metric *all_metrics;

void metric_register(struct metric *metric) {
    metric->next = all_metrics;
    all_metrics = metric;
}

unsigned metric_series(struct metric *metric, const char *label_value) {
    for (unsigned series = 0;; series++) {
        const bool is_last = series == METRIC_MAX_SERIES - 1;
        if (!metric->label_values[series]) {
            char *copy = g_strdup(is_last ? "other" : label_value);
            if (!atomic_compare_exchange_strong(&metric->label_values[series], &(const char *){NULL}, copy))
                g_free(copy);
        }
        if (is_last || strcmp(metric->label_values[series], label_value) == 0)
            return series;
    }
}

struct metric *metric_part(struct metric *whole, const char *database) {
    struct metric *part = g_memdup2(whole, sizeof *whole);
    part->database = database;
    return whole->next_part = part;
}

/* Any other metric is its own only part. */
#define EACH_PART(part, whole)                                                                                         \
    for (struct metric *part = (whole)->is_per_database ? (whole)->next_part : (whole); part;                          \
         part = part->next_part) /* NOLINT */

void metric_add(struct metric *metric, unsigned series, int64_t amount) {
    if (series < METRIC_MAX_SERIES)
        atomic_fetch_add_explicit(&metric->series[series], amount, memory_order_relaxed);
}

void metric_set(struct metric *metric, unsigned series, int64_t value) {
    metric->series[series] = value;
}

void metric_observe(struct metric *histogram, int64_t value) {
    unsigned bucket = 0;
    while (histogram->buckets[bucket] && value > histogram->buckets[bucket])
        bucket++;
    metric_add(histogram, bucket, 1);
    atomic_fetch_add_explicit(&histogram->sum, value, memory_order_relaxed);
}

static bool is_gauge(const struct metric *metric) {
    return !metric->buckets && !g_str_has_suffix(metric->name, "_total");
}

static const char *type_of(const struct metric *metric) {
    return is_gauge(metric) ? "gauge" : metric->buckets ? "histogram" : "counter";
}

static struct short_text number_of(const struct metric *metric, int64_t value) {
    struct short_text number;
    if (g_str_has_suffix(metric->name, "_seconds"))
        g_ascii_formatd(number.text, sizeof number.text, "%.15g", (double)value / 1000);
    else
        g_snprintf(number.text, sizeof number.text, "%" PRId64, value);
    return number;
}

static void write_histogram(GString *out, const struct metric *metric) {
    int64_t count = 0;
    for (unsigned bucket = 0; bucket == 0 || metric->buckets[bucket - 1]; bucket++) {
        count += metric->series[bucket];
        const struct short_text bound = number_of(metric, metric->buckets[bucket]);
        g_string_append_printf(out, "%s_bucket{le=\"%s\"} %" PRId64 "\n", metric->name,
                               metric->buckets[bucket] ? bound.text : "+Inf", count);
    }
    g_string_append_printf(out, "%s_sum %s\n%s_count %" PRId64 "\n", metric->name, number_of(metric, metric->sum).text,
                           metric->name, count);
}

static void write_series(GString *out, const struct metric *metric, int series, const char *label_value) {
    g_string_append(out, metric->name);
    if (label_value)
        g_string_append_printf(out, "{%s=\"%s\"", metric->label, label_value);
    if (metric->database)
        g_string_append_printf(out, "%cdatabase=\"%s\"", label_value ? ',' : '{', metric->database);
    g_string_append_printf(out, "%s %s\n", label_value || metric->database ? "}" : "",
                           number_of(metric, metric->series[series]).text);
}

static void write_labelled(GString *out, const struct metric *metric) {
    for (int series = 0; series < METRIC_MAX_SERIES; series++) {
        const ProtobufCEnumValue *named =
            metric->by && series ? protobuf_c_enum_descriptor_get_value(metric->by, series) : NULL;
        g_autofree char *value = named ? g_ascii_strdown(named->name, -1) : g_strdup(metric->label_values[series]);
        if (value)
            write_series(out, metric, series, value);
    }
}

void metrics_write(GString *out) {
    for (struct metric *metric = all_metrics; metric; metric = metric->next) {
        g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
                               type_of(metric));
        EACH_PART (part, metric) {
            if (part->buckets)
                write_histogram(out, part);
            else if (part->label)
                write_labelled(out, part);
            else
                write_series(out, part, 0, NULL);
        }
    }
}

void metrics_print(void) {
    static const char *const tiers[] = {
        [INFRASTRUCTURE] = "Infrastructure", [BUSINESS] = "Business", [MONEY] = "Money"};
    for (const struct metric *metric = all_metrics; metric; metric = metric->next) {
        const char *database = metric->is_per_database ? "database" : NULL;
        g_autofree char *names = metric->label ? g_strjoin(",", metric->label, database, NULL) : g_strdup(database);
        g_autofree char *label = names ? g_strdup_printf("{%s}", names) : g_strdup("");
        printf("%s | `%s%s` | %s | %s |\n", tiers[metric->tier], metric->name, label, type_of(metric), metric->help);
    }
}

static struct sample take_sample(struct metric *metric) {
    struct sample sample = {.live = metric->live};
    for (size_t series = 0; series < METRIC_MAX_SERIES; series++) {
        sample.series[series] = metric->series[series] - metric->at_last_sample[series];
        if (!is_gauge(metric))
            metric->at_last_sample[series] += sample.series[series];
    }
    return sample;
}

sample_list metrics_sample(struct arena *arena) {
    sample_list samples = {0};
    for (struct metric *metric = all_metrics; metric; metric = metric->next)
        if (metric->live)
            EACH_PART (part, metric)
                LIST_ADD(arena, samples, take_sample(part));
    return samples;
}
