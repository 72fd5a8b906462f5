/* Prometheus metrics. Declaring one with METRIC is all it takes to have it served. */
#pragma once

#include <glib.h>
#include <protobuf-c/protobuf-c.h>
#include <stdatomic.h>

enum { METRIC_MAX_SERIES = 32 };

struct metric {
    const char *name; /* a counter if it ends in _total, otherwise a gauge */
    const char *help;
    const char *label; /* optional; its values are those of the enum `by`, which keeps them bounded */
    const ProtobufCEnumDescriptor *by;
    _Atomic int64_t series[METRIC_MAX_SERIES];
    struct metric *next;
};

#define METRIC(variable, ...)                                                                                          \
    static struct metric variable = {__VA_ARGS__};                                                                     \
    __attribute__((constructor)) static void register_##variable(void) {                                               \
        metric_register(&(variable));                                                                                  \
    }                                                                                                                  \
    struct metric

void metric_register(struct metric *metric);
/* `series` is the value of the label's enum, or 0 without a label. */
void metric_add(struct metric *metric, unsigned series, int64_t amount);
void metric_set(struct metric *metric, int64_t value);
void metrics_write(GString *out);
