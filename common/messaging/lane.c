#include "common/lane.h"

#include "common/queue.h"
#include "common/stop.h"

enum {
    MAX_ENVELOPES = 32,            /* in one pull */
    FULL_BATCH_BYTES = 256 * 1024, /* of envelopes; the rows that they name take far more memory */
    IDLE_WAIT_MS = 100,
    FIRST_RETRY_MS = 25,
    LONGEST_RETRY_MS = 500,
    TOO_NEW_DELAY_MS = 5000,
};

METRIC(failures, INFRASTRUCTURE, "orderly_batch_failures_total",
       "Tries that failed because Postgres or the broker did.");

static void note_success(struct lane *lane) {
    if (lane->failures > 0)
        log_info("working again", LOG_TEXT("lane", lane->spec.address));
    lane->failures = 0;
    lane->is_working = true;
}

static void note_failure(struct lane *lane, const struct error *err) {
    if (err->kind == ERROR_FATAL) {
        stop_with_error(err);
        return;
    }
    metric_add(&failures, 0, 1);
    lane->is_working = false;
    lane->failures++;
    if ((lane->failures & (lane->failures - 1)) == 0) /* the 1st, 2nd, 4th, 8th, ... of an outage */
        log_warning("will try again", LOG_TEXT("lane", lane->spec.address), LOG_ERROR(err));
}

static void back_off(struct lane *lane, const struct error *err) {
    note_failure(lane, err);
    stop_wait(backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, lane->failures - 1));
}

/* Handles as many of the messages as make one batch, and returns how many those were. */
static size_t handle_queued(struct lane *lane, const struct queue *queue, natsMsg **messages, size_t waiting) {
    struct delivery deliveries[MAX_ENVELOPES];
    size_t count = 0;
    for (size_t size = 0; count < waiting && size < FULL_BATCH_BYTES; count++) {
        deliveries[count] = (struct delivery){.packed = bus_payload(messages[count])};
        size += deliveries[count].packed.len;
    }
    struct error err;
    /* A stop tries each batch once, but does not sit through an outage for each. */
    while (!(stop_is_requested() && lane->failures > 0) && !worker_handle(&lane->worker, deliveries, count, &err))
        back_off(lane, &err);
    for (size_t i = 0; i < count; i++) {
        if (deliveries[i].state == DELIVERY_DONE)
            queue_acknowledge(queue, messages[i]);
        else
            queue_return(queue, messages[i], deliveries[i].state == DELIVERY_TOO_NEW ? TOO_NEW_DELAY_MS : 0);
        natsMsg_Destroy(messages[i]);
    }
    return count;
}

static bool serve_queue(struct lane *lane, struct error *err) {
    SCOPED(queue) queue = {0};
    if (!queue_open(&queue, lane->worker.bus, lane->spec.address, err))
        return false;
    while (!stop_is_requested()) {
        natsMsg *messages[MAX_ENVELOPES];
        size_t count = 0;
        if (!queue_pull(&queue, messages, MAX_ENVELOPES, &count, err)) {
            back_off(lane, err);
            continue;
        }
        for (size_t handled = 0; handled < count;)
            handled += handle_queued(lane, &queue, messages + handled, count - handled);
        if (queue.unanswered_pulls == 0)
            note_success(lane);
        if (lane->spec.pause && count < MAX_ENVELOPES)
            stop_wait(lane->spec.pause);
    }
    return true;
}

static size_t answer_waiting_calls(struct lane *lane, natsSubscription *calls, int64_t wait) {
    natsMsg *messages[MAX_ENVELOPES];
    struct delivery deliveries[MAX_ENVELOPES];
    size_t count = 0;
    for (; count < MAX_ENVELOPES && (messages[count] = bus_next(calls, count ? 0 : wait)); count++)
        deliveries[count] = (struct delivery){.packed = bus_payload(messages[count])};
    struct error err;
    bool answered = count == 0;
    /* The first failure may only mean that an idle connection has died. Every call is safe to repeat. */
    for (int tries = 0; !answered && tries < 2; tries++)
        answered = worker_handle(&lane->worker, deliveries, count, &err);
    if (!answered) {
        note_failure(lane, &err);
        worker_refuse(&lane->worker, deliveries, count);
    } else if (count > 0) {
        note_success(lane);
    }
    lane->is_working = true; /* an unready replica would get no call with which to recover */
    for (size_t i = 0; i < count; i++)
        natsMsg_Destroy(messages[i]);
    return count;
}

static bool serve_calls(struct lane *lane, struct error *err) {
    natsSubscription *calls = NULL;
    if (!bus_listen(lane->worker.bus, CHANNEL_CALL, lane->spec.address, &calls, err))
        return false;
    while (!stop_is_requested())
        answer_waiting_calls(lane, calls, IDLE_WAIT_MS);
    /* Stop the broker sending more, then answer what it has sent. */
    if (bus_is_connected(lane->worker.bus) && natsSubscription_Drain(calls) == NATS_OK)
        while (answer_waiting_calls(lane, calls, IDLE_WAIT_MS) > 0)
            continue;
    natsSubscription_Destroy(calls);
    return true;
}

static bool serve_clock(struct lane *lane, struct error *err) {
    while (!stop_is_requested()) {
        bool more_waiting = false;
        if (!worker_run(&lane->worker, &more_waiting, err)) {
            back_off(lane, err);
            continue;
        }
        note_success(lane);
        if (!more_waiting)
            stop_wait(lane->spec.pause);
    }
    return true;
}

void *lane_run(void *argument) {
    static bool (*const serve[])(struct lane *, struct error *) = {
        [FROM_QUEUE] = serve_queue, [FROM_CALLS] = serve_calls, [FROM_CLOCK] = serve_clock};
    struct lane *lane = argument;
    struct error err;
    /* Take no work before the schema is known to fit. Calls are taken at once, to be refused rather than ignored. */
    while (!stop_is_requested() && !db_connect(lane->worker.db, &err)) {
        back_off(lane, &err);
        arena_drop(&lane->worker.arena);
        if (lane->spec.source == FROM_CALLS)
            break;
    }
    if (!stop_is_requested() && !serve[lane->spec.source](lane, &err))
        stop_with_error(&err);
    return NULL;
}
