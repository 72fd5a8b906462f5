#include "common/jobs/runner.h"

#include "common/base/stop.h"

#include <sys/eventfd.h>

enum {
    POLL_EVERY_MS = 100,
    SHORTEST_POLL_MS = 10,
    RENEW_EVERY_MS = 1000,
    FIRST_RETRY_MS = 10,
    LONGEST_RETRY_MS = 500,
    DRAIN_MS = 2000
};

struct schedule schedule_from_row(const struct db_rows *row) {
    return (struct schedule){.due_at = db_time(row, "due_at"),
                             .calls = db_int(row, "calls"),
                             .failures = db_int(row, "failures"),
                             .checks = db_int(row, "checks"),
                             .is_leased = db_bool(row, "is_leased")};
}

static void job_free(void *job) {
    arena_drop(&((struct job *)job)->arena);
    g_free(job);
}

void job_runner_init(struct job_runner *runner, const struct job_spec *spec) {
    *runner = (struct job_runner){.spec = spec,
                                  .ended = g_ptr_array_new_with_free_func(job_free),
                                  .client = http_client_new(spec->http),
                                  .wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
}

void job_runner_add_pool(struct job_runner *runner, struct job_pool *pool) {
    LIST_ADD(&runner->arena, runner->pools, pool);
}

void job_runner_wake(void *runner) {
    eventfd_write(((struct job_runner *)runner)->wake_descriptor, 1);
}

static void advance(struct job_runner *runner, struct job *job, const struct http_reply *reply) {
    const struct http_call *call = runner->spec->advance(job, reply);
    if (call) {
        g_assert(!reply || !reply->failure);
        http_client_send(runner->client, &job->arena, call, job);
        return;
    }
    g_queue_remove(&job->pool->running, job);
    runner->running--;
    g_ptr_array_add(runner->ended, job);
}

static void renew_leases(struct batch *batch, const struct job_pool *pool) {
    struct db_columns leases = {0};
    for (const GList *link = pool->running.head; link; link = link->next) {
        const struct job *job = link->data;
        db_add_row(batch->db, &leases, DB_TEXT(job->id), DB_INT(job->lease));
    }
    db_query_columns(batch->db, pool->renew, &leases, DB_INT(JOB_LEASE_MS));
}

static int64_t room_in(const struct job_pool *pool) {
    return clock_monotonic() < pool->paused_until ? 0 : pool->limit - pool->running.length;
}

/* The statements of each round are sent before any row is read, so that they share a round trip. */
static void lease_due_jobs(struct batch *batch, struct job_runner *runner) {
    LIST(struct db_rows *) paces = {0}, due = {0};
    EACH (pool, runner->pools)
        LIST_ADD(batch->arena, paces,
                 (*pool)->gap && room_in(*pool) > 0 ? runner->spec->take_turns(batch, *pool, room_in(*pool)) : NULL);
    for (size_t i = 0; i < paces.count; i++) {
        const struct job_pool *pool = runner->pools.at[i];
        const int64_t room = !pool->gap                            ? room_in(pool)
                             : paces.at[i] && db_next(paces.at[i]) ? db_int(paces.at[i], "turns")
                                                                   : 0;
        LIST_ADD(batch->arena, due, room > 0 ? runner->spec->lease(batch, pool, room) : NULL);
    }
    for (size_t i = 0; i < due.count; i++) {
        while (due.at[i] && db_next(due.at[i])) {
            struct job *job = g_new(struct job, 1);
            *job = (struct job){.pool = runner->pools.at[i], .lease = db_int(due.at[i], "calls")};
            job->id = arena_text(&job->arena, db_text(due.at[i], "id"));
            job->state = runner->spec->read(job, due.at[i]);
            g_queue_push_tail(&runner->leased, job);
        }
    }
}

static void note_renewal(void *runner) {
    ((struct job_runner *)runner)->renewed_at = clock_monotonic();
}

/* Only recording waits for locks, and it comes first, so that this cannot be part of a deadlock. */
static void record_renew_and_lease(struct batch *batch, size_t first, size_t count) {
    struct job_runner *runner = batch->context;
    g_queue_clear_full(&runner->leased, job_free); /* those of a try that failed */
    runner->spec->record(batch, (struct job **)runner->ended->pdata + first, count);
    if (count < runner->ended->len) /* they are being taken one by one */
        return;
    if (clock_monotonic() - runner->renewed_at >= RENEW_EVERY_MS) {
        EACH (pool, runner->pools)
            renew_leases(batch, *pool);
        batch->after_commit = note_renewal;
    }
    if (!stop_is_requested())
        lease_due_jobs(batch, runner);
}

static void set_aside(struct batch *batch, size_t piece, const char *reason) {
    struct job_runner *runner = batch->context;
    g_queue_clear_full(&runner->leased, job_free);
    runner->spec->set_aside(batch, runner->ended->pdata[piece], reason);
}

static void note_failure(struct job_runner *runner, const struct error *err) {
    if (err->kind == ERROR_FATAL)
        stop_with_error(err);
    else if (is_failure_worth_logging(runner->failures))
        log_warning("will try again", LOG_TEXT("lane", runner->spec->name), LOG_ERROR(err));
    g_queue_clear_full(&runner->leased, job_free);
    runner->next_batch_at = clock_monotonic() + backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, runner->failures++);
}

/* A paced pool that is in use is looked at often enough to miss no turn. */
static int64_t time_to_next_poll(const struct job_runner *runner) {
    int64_t wait = POLL_EVERY_MS;
    EACH (pool, runner->pools)
        if ((*pool)->gap && clock_monotonic() - (*pool)->leased_at < SECONDS(2))
            wait = MIN(wait, MAX((*pool)->gap / 3 / 1000, SHORTEST_POLL_MS));
    return wait;
}

static void run_batch(struct job_runner *runner) {
    struct error err;
    if (!worker_run_pieces(&runner->worker, (struct pieces){runner->ended->len, record_renew_and_lease, set_aside},
                           &err)) {
        note_failure(runner, &err);
        return;
    }
    runner->failures = 0;
    g_ptr_array_set_size(runner->ended, 0);
    for (struct job *job; (job = g_queue_pop_head(&runner->leased));) {
        g_queue_push_tail(&job->pool->running, job);
        job->pool->leased_at = clock_monotonic();
        runner->running++;
        advance(runner, job, NULL);
    }
    runner->next_batch_at = clock_monotonic() + time_to_next_poll(runner);
    metric_set(runner->spec->running, 0, runner->running);
}

/* Takes the replies that come, and runs at most one transaction. */
static void take_turn(struct job_runner *runner, const int wake_descriptors[2]) {
    const bool can_record = runner->ended->len > 0 && runner->failures == 0;
    http_client_wait(runner->client, wake_descriptors, can_record ? 0 : runner->next_batch_at - clock_monotonic());
    http_client_run(runner->client);
    struct http_reply reply;
    for (struct job *job; (job = http_client_collect(runner->client, &reply));)
        advance(runner, job, &reply);

    eventfd_t wakes = 0;
    const bool has_work = eventfd_read(runner->wake_descriptor, &wakes) == 0 || runner->ended->len > 0;
    if ((has_work && runner->failures == 0) || clock_monotonic() >= runner->next_batch_at)
        run_batch(runner);
}

static int64_t step(void *context) {
    struct job_runner *runner = context;
    take_turn(runner, (const int[]){runner->wake_descriptor, stop_descriptor()});
    return worker_take_linger(&runner->worker);
}

/* What is still in flight after a moment is recorded as failed, for another replica to repeat. */
static void close_runner(void *context) {
    struct job_runner *runner = context;
    const int64_t deadline = clock_monotonic() + DRAIN_MS;
    while (runner->running > 0 && clock_monotonic() < deadline)
        take_turn(runner, NULL);
    http_client_free(runner->client);
    EACH (pool, runner->pools)
        for (struct job *job; (job = g_queue_peek_head(&(*pool)->running));)
            advance(runner, job, &(struct http_reply){.failure = "the service is stopping"});
    if (runner->ended->len > 0)
        run_batch(runner);
    g_ptr_array_unref(runner->ended);
    worker_drop(&runner->worker);
    arena_drop(&runner->arena);
}

struct task job_runner_task(struct job_runner *runner) {
    return (struct task){runner->spec->name, step, close_runner, runner};
}
