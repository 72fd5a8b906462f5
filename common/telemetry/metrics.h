/* Prometheus metrics. Declaring one with METRIC is all it takes to have it served and documented. */
#pragma once

#include "common/base/arena.h"
#include "common/base/bytes.h"
#include "common/base/clock.h"

#include <stdatomic.h>

enum { METRIC_MAX_SERIES = 48 };

enum metric_tier { INFRASTRUCTURE, BUSINESS, MONEY };

struct metric {
    enum metric_tier tier;
    /* A counter if it ends in _total. One that ends in _seconds is given milliseconds. */
    const char *name;
    const char *help;
    const char *label;                 /* optional */
    const ProtobufCEnumDescriptor *by; /* the label's values; or else these, to which metric_series adds */
    const char *_Atomic label_values[METRIC_MAX_SERIES];
    const int64_t *buckets; /* makes it a histogram: rising upper bounds, then 0 */
    int live;               /* its Reading.Kind in the console's live view, or 0 */
    bool is_per_database;   /* then only its parts have values: see metric_part */

    const char *database;     /* of a part */
    struct metric *next_part; /* of a whole, its first */
    _Atomic int64_t series[METRIC_MAX_SERIES], sum;
    int64_t at_last_sample[METRIC_MAX_SERIES];
    struct metric *next;
};

#define METRIC(variable, ...)                                                                                          \
    static struct metric variable = {__VA_ARGS__};                                                                     \
    __attribute__((constructor)) static void register_##variable(void) {                                               \
        metric_register(&(variable));                                                                                  \
    }                                                                                                                  \
    struct metric

extern const int64_t latency_buckets[];

void metric_register(struct metric *metric);
/* The series for a label's value, which must come from the code or the settings. Past the bound it is "other". */
unsigned metric_series(struct metric *metric, const char *label_value);
/* The part of a counter or gauge that carries that `database` label. It lasts for ever. Call it only at start-up. */
struct metric *metric_part(struct metric *whole, const char *database);

/* `series` is the value of the label's enum, what metric_series gave, or 0 without a label. */
void metric_add(struct metric *metric, unsigned series, int64_t amount);
void metric_set(struct metric *metric, unsigned series, int64_t value);
void metric_observe(struct metric *histogram, int64_t value);

/* In Prometheus's text format. */
void metrics_write(GString *out);
/* On standard output, as rows of a Markdown table that start with the tier. */
void metrics_print(void);

struct sample {
    int live;
    int64_t series[METRIC_MAX_SERIES]; /* a gauge's values, or what another metric has gained since its last sample */
};
typedef LIST(struct sample) sample_list;
/* One of each live metric. Call it from one thread. */
sample_list metrics_sample(struct arena *arena);
