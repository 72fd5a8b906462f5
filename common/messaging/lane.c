#include "common/messaging/lane.h"

#include "common/base/schedule.h"
#include "common/base/stop.h"

enum {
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
    lane->failures++;
    if (err->kind == ERROR_FATAL) {
        stop_with_error(err);
        return;
    }
    metric_add(&failures, 0, 1);
    lane->is_working = false;
    if (is_failure_worth_logging(lane->failures - 1))
        log_warning("will try again", LOG_TEXT("lane", lane->spec.address), LOG_ERROR(err));
}

static int64_t back_off(struct lane *lane, const struct error *err) {
    note_failure(lane, err);
    return backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, lane->failures - 1);
}

static void begin_deliveries(struct lane *lane) {
    lane->finished = 0;
    for (size_t i = 0; i < lane->taken; i++)
        lane->deliveries[i] = (struct delivery){.packed = bus_payload(lane->messages[i])};
}

static void finish_deliveries(struct lane *lane, size_t count) {
    for (; count > 0; count--, lane->finished++) {
        struct bus_message *message = lane->messages[lane->finished];
        const enum delivery_state state = lane->deliveries[lane->finished].state;
        if (lane->queue && state == DELIVERY_DONE)
            queue_acknowledge(lane->queue, message);
        else if (lane->queue)
            queue_return(lane->queue, message, state == DELIVERY_TOO_NEW ? TOO_NEW_DELAY_MS : 0);
        bus_message_free(message);
    }
}

/* As many of the envelopes in hand as make one batch. */
static size_t next_batch_size(const struct lane *lane) {
    size_t count = 0;
    for (size_t size = 0; lane->finished + count < lane->taken && size < FULL_BATCH_BYTES; count++)
        size += lane->deliveries[lane->finished + count].packed.len;
    return count;
}

static int64_t step_queue(struct lane *lane) {
    struct error err;
    if (lane->finished == lane->taken) {
        const bool has_pulled = queue_pull(lane->queue, lane->messages, LANE_MAX_ENVELOPES, &lane->taken, &err);
        begin_deliveries(lane);
        if (!has_pulled)
            return back_off(lane, &err);
    }
    const size_t count = next_batch_size(lane);
    if (count == 0 && !worker_keep_connected(&lane->worker, &err))
        return back_off(lane, &err);
    if (count > 0 && !worker_handle(&lane->worker, lane->deliveries + lane->finished, count, &err))
        return back_off(lane, &err);
    finish_deliveries(lane, count);
    if (lane->finished < lane->taken)
        return 0;
    if (queue_is_answering(lane->queue))
        note_success(lane);
    /* No lingering: envelopes come from batches, and a request would wait again at each queue on its way. */
    return lane->taken < LANE_MAX_ENVELOPES ? lane->spec.pause : 0;
}

static void take_calls(struct lane *lane) {
    size_t count = 0;
    while (count < LANE_MAX_ENVELOPES && (lane->messages[count] = mailbox_take(lane->calls, count ? 0 : IDLE_WAIT_MS)))
        count++;
    lane->taken = count;
    begin_deliveries(lane);
}

static void answer_calls(struct lane *lane) {
    take_calls(lane);
    struct error err;
    bool answered = lane->taken == 0;
    /* The first failure may only mean that an idle connection has died. Every call is safe to repeat. */
    for (int tries = 0; !answered && tries < 2; tries++)
        answered = worker_handle(&lane->worker, lane->deliveries, lane->taken, &err);
    if (!answered) {
        note_failure(lane, &err);
        worker_refuse(&lane->worker, lane->deliveries, lane->taken);
    } else if (lane->taken > 0) {
        note_success(lane);
    }
    lane->is_working = true; /* an unready replica would get no call with which to recover */
    finish_deliveries(lane, lane->taken);
}

static int64_t step_calls(struct lane *lane) {
    arena_drop(&lane->worker.arena);
    presence_renew(&lane->presence, lane->worker.bus, lane->calls, lane->spec.address, lane->worker.db);
    answer_calls(lane);
    return worker_take_linger(&lane->worker);
}

static int64_t step_clock(struct lane *lane) {
    struct error err;
    bool more_waiting = false;
    if (!worker_run(&lane->worker, lane->spec.run, &more_waiting, &err))
        return back_off(lane, &err);
    note_success(lane);
    return more_waiting ? 0 : lane->spec.pause;
}

/* Takes no work before the schema is known to fit. Calls are taken at once, to be refused rather than ignored. */
static int64_t open_lane(struct lane *lane) {
    const struct lane_spec *spec = &lane->spec;
    struct error err;
    if (lane->worker.timeline)
        timeline_load(lane->worker.timeline, lane->worker.db);
    if (!db_commit(lane->worker.db, &err) || !db_connect(lane->worker.db, &err)) {
        const int64_t pause = back_off(lane, &err);
        arena_drop(&lane->worker.arena);
        if (spec->source != FROM_CALLS || err.kind == ERROR_FATAL)
            return pause;
    }
    if (spec->source == FROM_QUEUE)
        lane->queue = queue_open(lane->worker.bus, spec->address, &err);
    if (spec->source == FROM_CALLS)
        lane->calls = mailbox_new(lane->worker.bus);
    lane->is_open = spec->source == FROM_CLOCK || lane->queue ||
                    (lane->calls && mailbox_subscribe(lane->calls, CHANNEL_CALL, spec->address, ONE_REPLICA, &err));
    if (!lane->is_open)
        stop_with_error(&err);
    return 0;
}

static int64_t step(void *context) {
    struct lane *lane = context;
    static int64_t (*const steps[])(struct lane *) = {
        [FROM_QUEUE] = step_queue, [FROM_CALLS] = step_calls, [FROM_CLOCK] = step_clock};
    return lane->is_open ? steps[lane->spec.source](lane) : open_lane(lane);
}

static void close_lane(void *context) {
    struct lane *lane = context;
    /* Each batch in hand is tried once, but a stop does not sit through an outage. */
    while (lane->finished < lane->taken && lane->failures == 0)
        step_queue(lane);
    finish_deliveries(lane, lane->taken - lane->finished);
    if (lane->calls && bus_is_connected(lane->worker.bus)) {
        mailbox_drain(lane->calls);
        do
            answer_calls(lane);
        while (lane->taken > 0);
    }
    g_clear_pointer(&lane->queue, queue_close);
    g_clear_pointer(&lane->calls, mailbox_free);
    worker_drop(&lane->worker);
}

struct task lane_task(struct lane *lane) {
    return (struct task){lane->spec.address, step, close_lane, lane};
}
