#include "services/gateway/state/live.h"

#include <string.h>

enum {
    /* A sample leaves at the turn of a second by its sender's clock. This much allows for delay and skew either way. */
    SLACK_MS = 500,
    SILENCE_MS = 3000,
};

static int64_t second_of_sample(int64_t heard_at) {
    return SECONDS((heard_at - SLACK_MS) / 1000);
}

static size_t slot_of(int64_t at) {
    return (size_t)(at / 1000) % LIVE_SECONDS;
}

static void add_value(struct live_second *second, Reading__Kind kind, size_t series, int64_t value) {
    switch (kind) {
    case READING__KIND__PLACED:
        second->placed += value;
        break;
    case READING__KIND__PAID:
        second->paid += value;
        break;
    case READING__KIND__CANCELLED:
        second->cancelled += value;
        break;
    case READING__KIND__REFUSED:
        second->refused[series] += value;
        break;
    case READING__KIND__PAYMENT_STARTS:
        second->payment_starts[series] += value;
        break;
    case READING__KIND__LATENCY:
        second->latencies[series] += value;
        break;
    case READING__KIND__QUEUED_PLACEMENTS:
        second->queued_placements += value;
        second->longest_queue = MAX(second->longest_queue, second->queued_placements);
        break;
    case READING__KIND__QUEUED_ITEMS: /* replicas share an outbox, so they all report the same */
        second->longest_queue = MAX(second->longest_queue, value);
        break;
    case READING__KIND__QUEUE_AGE:
        second->queue_age = MAX(second->queue_age, value);
        break;
    default:
        break;
    }
}

static void note_process(struct live *live, const Pulse *sample, int64_t now) {
    struct live_process *slot = live->processes;
    for (struct live_process *it = slot; it < live->processes + LIVE_MAX_PROCESSES && slot->id != sample->process_id;
         it++)
        if (it->id == sample->process_id || it->heard_at < slot->heard_at)
            slot = it;
    *slot = (struct live_process){sample->process_id, now};
    g_strlcpy(slot->service.text, sample->service, sizeof slot->service.text);
}

void live_add_sample(struct live *live, const Pulse *sample, int64_t now) {
    note_process(live, sample, now);
    const int64_t at = second_of_sample(now);
    struct live_second *second = &live->seconds[slot_of(at)];
    if (second->at != at)
        *second = (struct live_second){at};
    EACH_IN (reading, sample, readings)
        for (size_t series = 0; series < MIN(reading->n_series, METRIC_MAX_SERIES); series++)
            add_value(second, reading->kind, series, CLAMP(reading->series[series], 0, INT32_MAX));
}

int64_t live_last_finished(int64_t now) {
    return second_of_sample(now) - SECONDS(1);
}

const struct live_second *live_second_at(const struct live *live, int64_t at) {
    const struct live_second *second = &live->seconds[slot_of(at)];
    return second->at == at ? second : NULL;
}

int64_t live_latency(const struct live_second *second, int64_t percent) {
    int64_t count = 0;
    for (size_t bucket = 0; bucket < METRIC_MAX_SERIES; bucket++)
        count += second->latencies[bucket];
    if (count == 0)
        return -1;
    int64_t rank = (count * percent + 99) / 100, low = 0;
    for (size_t bucket = 0; latency_buckets[bucket]; low = latency_buckets[bucket++]) {
        const int64_t within = second->latencies[bucket];
        if (rank <= within)
            return low + (latency_buckets[bucket] - low) * rank / within;
        rank -= within;
    }
    return low;
}

int64_t live_count_processes(const struct live *live, const char *service, int64_t now) {
    int64_t count = 0;
    for (const struct live_process *it = live->processes; it < live->processes + LIVE_MAX_PROCESSES; it++)
        count += now - it->heard_at <= SILENCE_MS && strcmp(it->service.text, service) == 0;
    return count;
}
