/* Times in this file are monotonic microseconds. */
#include "tools/development/load/stage.h"

#include "common/base/clock.h"
#include "common/base/stop.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { LATE_AFTER_US = 50000, LONGEST_WAIT_MS = 50, MAX_PRESENT = 1000000, SENDS_AT_ONCE = 256 };

struct buyer {
    GList link; /* in the ready queue */
    struct visit visit;
    int64_t action_began, wakes_at;
};

struct runner {
    struct arena *arena;
    const struct load_target *target;
    struct stage *stage;
    int64_t first_buyer, began, now;
    bool is_offering;
    int64_t present;
    GQueue ready;
    GSequence *asleep;
    GString *request;
    struct histogram recent; /* this second's placements */
    int64_t recent_errors;
};

static int by_waking(const void *first, const void *second, G_GNUC_UNUSED void *unused) {
    const struct buyer *a = first, *b = second;
    return (a->wakes_at > b->wakes_at) - (a->wakes_at < b->wakes_at);
}

static void note_first_error(struct stage *stage, enum action action, const struct reply *reply) {
    if (*stage->first_error)
        return;
    if (reply->status)
        g_snprintf(stage->first_error, sizeof stage->first_error, "%s: %d %s", action_names[action], reply->status,
                   reply->body);
    else
        g_snprintf(stage->first_error, sizeof stage->first_error, "%s: %s", action_names[action], reply->failure);
    for (char *at = g_strchomp(stage->first_error); *at; at++)
        *at = g_ascii_isprint(*at) ? *at : '?';
}

static void record(struct runner *runner, const struct buyer *buyer, enum verdict verdict, const struct reply *reply) {
    const enum action action = *buyer->visit.action;
    struct tally *tally = &runner->stage->actions[action];
    tally->verdicts[verdict]++;
    if (verdict != VERDICT_DONE) {
        tally->unsure += buyer->visit.is_unsure;
        runner->recent_errors++;
        note_first_error(runner->stage, action, reply);
        return;
    }
    histogram_add(&tally->latency, runner->now - buyer->action_began);
    runner->stage->placed_by_scripts +=
        action == ACTION_PLACE && buyer->visit.number < script_count(&runner->stage->load);
    if (tally == stage_first_tally(runner->stage))
        histogram_add(&runner->recent, runner->now - buyer->action_began);
}

static void on_reply(void *context, void *sender, const struct reply *reply) {
    struct runner *runner = context;
    struct buyer *buyer = sender;
    runner->now = clock_monotonic_microseconds();
    const enum verdict verdict = visit_judge(&buyer->visit, runner->stage->load.scenario, reply);
    if (verdict == VERDICT_PENDING) {
        buyer->wakes_at = runner->now + buyer->visit.pause * 1000;
        g_sequence_insert_sorted(runner->asleep, buyer, by_waking, NULL);
        return;
    }
    record(runner, buyer, verdict, reply);
    visit_move_on(&buyer->visit, verdict);
    buyer->action_began = runner->now;
    if (*buyer->visit.action != ACTION_LEAVE) {
        g_queue_push_tail_link(&runner->ready, &buyer->link);
        return;
    }
    visit_drop(&buyer->visit);
    g_free(buyer);
    runner->present--;
}

static int64_t next_arrival(const struct runner *runner) {
    const struct stage *stage = runner->stage;
    if (!runner->is_offering || (stage->load.max_buyers && stage->buyers == stage->load.max_buyers))
        return INT64_MAX;
    const int64_t scripts = script_count(&stage->load),
                  delay = scripts && stage->buyers >= scripts ? SCRIPT_LEAD_MS * 1000 : 0;
    if (stage->load.rate)
        return runner->present < MAX_PRESENT ? runner->began + delay + stage->buyers * G_USEC_PER_SEC / stage->load.rate
                                             : INT64_MAX;
    return runner->present < stage->load.connections ? runner->now : INT64_MAX;
}

static int64_t next_waking(const struct runner *runner) {
    return g_sequence_is_empty(runner->asleep)
               ? INT64_MAX
               : ((struct buyer *)g_sequence_get(g_sequence_get_begin_iter(runner->asleep)))->wakes_at;
}

static struct buyer *admit(struct runner *runner, int64_t due) {
    struct stage *stage = runner->stage;
    struct buyer *buyer = g_new(struct buyer, 1);
    *buyer = (struct buyer){{buyer}, visit_begin(stage->load.scenario, runner->first_buyer + stage->buyers++), due};
    stage->late += runner->now - due > LATE_AFTER_US;
    runner->present++;
    return buyer;
}

/* Those who are here already go before newcomers. */
static struct buyer *next_to_send(struct runner *runner) {
    if (runner->ready.head)
        return g_queue_pop_head_link(&runner->ready)->data;
    if (next_waking(runner) <= runner->now) {
        GSequenceIter *first = g_sequence_get_begin_iter(runner->asleep);
        struct buyer *buyer = g_sequence_get(first);
        g_sequence_remove(first);
        return buyer;
    }
    const int64_t due = next_arrival(runner);
    return due <= runner->now ? admit(runner, due) : NULL;
}

/* Returns the milliseconds until there is more to send. */
static int send_due(struct runner *runner) {
    struct pool *pool = runner->target->pool;
    for (int sent = 0; sent < SENDS_AT_ONCE; sent++) {
        if (!pool_has_room(pool)) {
            runner->stage->ran_out_of_connections |= next_arrival(runner) < runner->now - LATE_AFTER_US;
            return LONGEST_WAIT_MS;
        }
        struct buyer *buyer = next_to_send(runner);
        if (!buyer) {
            const int64_t until = MIN(next_arrival(runner), next_waking(runner)) - runner->now;
            return (int)MIN((until - 1) / 1000 + 1, LONGEST_WAIT_MS);
        }
        struct error err;
        struct server *server = request_write(runner->request, runner->target, &buyer->visit, &err);
        if (server)
            pool_send(pool, server, runner->request, buyer);
        else
            on_reply(runner, buyer,
                     &(struct reply){.failure = err.message, .body = "", .location = "", .retry_after = ""});
    }
    return 0;
}

static void take_sample(struct runner *runner) {
    const struct sample sample = {runner->recent.count, runner->recent_errors, histogram_ms(&runner->recent, 50),
                                  histogram_ms(&runner->recent, 99)};
    LIST_ADD(runner->arena, runner->stage->samples, sample);
    runner->recent = (struct histogram){0};
    runner->recent_errors = 0;
    (void)fprintf(stderr,
                  "%5zus %8" PRId64 "/s   p50 %8.1f ms   p99 %8.1f ms %7" PRId64 " errors %7" PRId64 " buyers%s\n",
                  runner->stage->samples.count, sample.placed, sample.p50_ms, sample.p99_ms, sample.errors,
                  runner->present, runner->is_offering ? "" : " still to finish");
}

static void stop_offering_if_over(struct runner *runner) {
    struct stage *stage = runner->stage;
    const struct load *load = &stage->load;
    const int64_t elapsed = MAX(runner->now - runner->began, 1);
    const bool are_all_served = load->max_buyers && stage->buyers == load->max_buyers && runner->present == 0;
    if (!runner->is_offering || (elapsed < load->duration * 1000 && !are_all_served && !stop_is_requested()))
        return;
    runner->is_offering = false;
    stage->seconds = (double)elapsed / G_USEC_PER_SEC;
    stage->placed_in_time = stage_first_tally(stage)->verdicts[VERDICT_DONE];
    const int64_t overdue = (elapsed - LATE_AFTER_US) / 1000 * load->rate / 1000;
    stage->late += MAX((load->max_buyers ? MIN(overdue, load->max_buyers) : overdue) - stage->buyers, 0);
}

struct stage *stage_run(struct arena *arena, const struct load_target *target, struct load load, int64_t first_buyer) {
    struct stage *stage = ARENA_NEW(arena, struct stage, load);
    g_autoptr(GSequence) asleep = g_sequence_new(NULL);
    const int64_t began = clock_monotonic_microseconds();
    const clock_t cpu_before = clock();
    struct runner runner = {.arena = arena,
                            .target = target,
                            .stage = stage,
                            .first_buyer = first_buyer,
                            .began = began,
                            .now = began,
                            .is_offering = true,
                            .asleep = asleep,
                            .request = arena_string(arena)};
    while (runner.is_offering || runner.present) {
        pool_wait(target->pool, send_due(&runner), on_reply, &runner);
        runner.now = clock_monotonic_microseconds();
        if (runner.now - began >= (int64_t)(stage->samples.count + 1) * G_USEC_PER_SEC)
            take_sample(&runner);
        stop_offering_if_over(&runner);
    }
    stage->generator_cores = (double)(clock() - cpu_before) / (double)MAX(runner.now - began, 1);
    return stage;
}
