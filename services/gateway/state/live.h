/* The last minutes of the whole system, second by second, added up from every process's samples. Starts as {0}. */
#pragma once

#include "common/domain/messages.h"
#include "common/telemetry/metrics.h"

enum { LIVE_SECONDS = 300, LIVE_MAX_PROCESSES = 1024 };

enum { PAYMENT_OPENED, PAYMENT_QUEUED, PAYMENT_FAILED };

struct live_second {
    int64_t at;
    int64_t placed, paid, cancelled;
    int64_t refused[METRIC_MAX_SERIES]; /* by Problem__Code */
    int64_t payment_starts[METRIC_MAX_SERIES];
    int64_t latencies[METRIC_MAX_SERIES]; /* by latency_buckets */
    int64_t queued_placements, longest_queue, queue_age;
};

struct live {
    struct live_second seconds[LIVE_SECONDS];
    struct live_process {
        uint64_t id;
        int64_t heard_at;
        struct short_text service;
    } processes[LIVE_MAX_PROCESSES];
};

void live_add_sample(struct live *live, const Pulse *sample, int64_t now);

/* The start of the latest second whose samples have all come. */
int64_t live_last_finished(int64_t now);
/* NULL if nothing is known of the second that starts then. */
const struct live_second *live_second_at(const struct live *live, int64_t at);
/* Estimated within its bucket; -1 if no placement was answered. */
int64_t live_latency(const struct live_second *second, int64_t percent);
int64_t live_count_processes(const struct live *live, const char *service, int64_t now);
