#include "services/payment-callback/handlers/caller.h"

#include "common/base/random.h"
#include "common/base/stop.h"
#include "services/payment-callback/handlers/provider_jobs.h"
#include "services/payment-callback/providers/providers.h"

#include <sys/eventfd.h>

enum { POLL_EVERY_MS = 100, FIRST_RETRY_MS = 10, LONGEST_RETRY_MS = 500, DRAIN_MS = 2000, MAX_REQUESTS_A_CALL = 4 };

METRIC(calls_made, INFRASTRUCTURE, "orderly_provider_calls_total", "Calls to providers.", "provider");
METRIC(calls_failed, INFRASTRUCTURE, "orderly_provider_call_failures_total",
       "Calls to providers that had no usable answer.", "provider");
METRIC(calls_limited, INFRASTRUCTURE, "orderly_provider_calls_rate_limited_total",
       "Calls that a provider refused as too many.");
METRIC(calls_running, INFRASTRUCTURE, "orderly_provider_calls_running", "Calls to providers that are in flight.");

static int64_t concurrency;
static int wake_descriptor = -1;

const struct setting caller_settings[] = {
    {"ORDERLY_PROVIDER_CONCURRENCY", SETTING_NUMBER, &concurrency, "128", 4, 1024,
     .help = "The most calls that one replica has in flight at one provider."},
    {0},
};

struct caller {
    struct worker worker;
    struct http_client *client;
    GQueue taken, running, ended; /* of struct leased_call, in the order in which a call passes through them */
    int64_t next_turn_at, renewed_at, failures;
    int64_t (*paused_until)[GROUP_COUNT]; /* for each provider */
};

void caller_wake(void) {
    eventfd_write(wake_descriptor, 1);
}

static provider_step *step_of(const struct call *call) {
    const struct provider_kind *kind = call->provider->kind;
    provider_step *const steps[] = {
        [OPERATION_CREATE] = kind->create,
        [OPERATION_QUERY] = kind->query,
        [OPERATION_CLOSE] = kind->close,
        [OPERATION_REFUND] = kind->refund,
        [OPERATION_QUERY_REFUND] = kind->query_refund,
    };
    return steps[call->result.operation];
}

static int64_t *pauses_of(const struct caller *caller, const struct provider *provider) {
    return caller->paused_until[provider - providers_all()->at];
}

/* A limit is on the whole account, so calls of that group pause. So do checks, for which nobody waits. */
static void slow_down(struct caller *caller, const struct leased_call *leased) {
    int64_t *paused_until = pauses_of(caller, leased->call.provider);
    const int64_t until = clock_monotonic() + leased->call.result.wait + backoff(SECONDS(1), SECONDS(1), 0);
    paused_until[leased->group] = MAX(paused_until[leased->group], until);
    paused_until[GROUP_CHECK] = MAX(paused_until[GROUP_CHECK], until);
    metric_add(&calls_limited, 0, 1);
}

static void count_calls(const struct provider *provider, int64_t made, int64_t failed) {
    metric_add(&calls_made, metric_series(&calls_made, provider->name), made);
    metric_add(&calls_failed, metric_series(&calls_failed, provider->name), failed);
}

static void end_call(struct caller *caller, struct leased_call *leased) {
    struct result *result = &leased->call.result;
    if (result->is_rate_limited)
        slow_down(caller, leased);
    else if (result->operation == OPERATION_REFUND)
        result->wait = MAX(result->wait, leased->call.provider->kind->refund_query_delay);
    g_queue_remove(&caller->running, leased);
    g_queue_push_tail(&caller->ended, leased);
    count_calls(leased->call.provider, 1, result->outcome == OUTCOME_UNKNOWN);
}

static void end_as_unknown(struct caller *caller, struct leased_call *leased, const char *cause) {
    leased->call.result.outcome = OUTCOME_UNKNOWN;
    leased->call.result.cause = cause;
    end_call(caller, leased);
}

static void advance(struct caller *caller, struct leased_call *leased, const struct http_reply *reply) {
    if (reply && reply->failure) {
        end_as_unknown(caller, leased, reply->failure);
        return;
    }
    struct call *call = &leased->call;
    call->replies += reply != NULL;
    if (reply && reply->status == 429) {
        call->result.is_rate_limited = true;
        call->result.wait = http_retry_after(reply);
        end_as_unknown(caller, leased, "HTTP 429");
        return;
    }
    const struct http_call *request = step_of(call)(call, reply);
    if (!request)
        end_call(caller, leased);
    else if (call->replies == MAX_REQUESTS_A_CALL)
        end_as_unknown(caller, leased, "the operation took too many requests");
    else
        http_client_send(caller->client, &call->arena, request, leased);
}

static void take_due_calls(struct batch *batch, struct caller *caller, const struct provider *provider) {
    int64_t room[GROUP_COUNT] = {
        [GROUP_URGENT] = concurrency / 2, [GROUP_REFUND] = concurrency / 4, [GROUP_CHECK] = concurrency / 4};
    for (const GList *link = caller->running.head; link; link = link->next) {
        const struct leased_call *leased = link->data;
        room[leased->group] -= leased->call.provider == provider;
    }
    for (enum call_group group = 0; group < GROUP_COUNT; group++)
        if (clock_monotonic() < pauses_of(caller, provider)[group])
            room[group] = 0;
    leases_take(batch, provider, room, &caller->taken);
}

/* Only recording waits for locks, and it comes first, so that a turn cannot be part of a deadlock. */
static void handle_turn(struct batch *batch) {
    struct caller *caller = batch->context;
    leases_record(batch, &caller->ended);
    if (clock_monotonic() - caller->renewed_at >= LEASE_RENEW_EVERY_MS) {
        leases_renew(batch, &caller->running);
        caller->renewed_at = clock_monotonic();
    }
    if (!stop_is_requested())
        EACH (provider, *providers_all())
            take_due_calls(batch, caller, provider);
}

static void note_failure(struct caller *caller, const struct error *err) {
    if (err->kind == ERROR_FATAL)
        stop_with_error(err);
    else if ((caller->failures & (caller->failures + 1)) == 0)
        log_warning("will try again", LOG_TEXT("lane", "caller"), LOG_ERROR(err));
    if (err->kind == ERROR_POISON) /* their leases will run out, and the calls will be made again */
        g_queue_clear_full(&caller->ended, leased_call_free);
    g_queue_clear_full(&caller->taken, leased_call_free);
    caller->renewed_at = 0;
    caller->next_turn_at = clock_monotonic() + backoff(FIRST_RETRY_MS, LONGEST_RETRY_MS, caller->failures++);
}

static void take_turn(struct caller *caller) {
    struct error err;
    if (!worker_run(&caller->worker, handle_turn, NULL, &err)) {
        note_failure(caller, &err);
        return;
    }
    caller->failures = 0;
    caller->next_turn_at = clock_monotonic() + POLL_EVERY_MS;
    g_queue_clear_full(&caller->ended, leased_call_free);
    for (struct leased_call *leased; (leased = g_queue_pop_head(&caller->taken));) {
        g_queue_push_tail(&caller->running, leased);
        advance(caller, leased, NULL);
    }
    metric_set(&calls_running, 0, caller->running.length);
}

static void run_once(struct caller *caller) {
    const bool can_record = caller->ended.length > 0 && caller->failures == 0;
    http_client_wait(caller->client, (const int[]){wake_descriptor, stop_is_requested() ? -1 : stop_descriptor()},
                     can_record ? 0 : caller->next_turn_at - clock_monotonic());
    http_client_run(caller->client);
    struct http_reply reply;
    for (struct leased_call *leased; (leased = http_client_collect(caller->client, &reply));)
        advance(caller, leased, &reply);

    eventfd_t wakes = 0;
    const bool has_work = eventfd_read(wake_descriptor, &wakes) == 0 || caller->ended.length > 0;
    if ((has_work && caller->failures == 0) || clock_monotonic() >= caller->next_turn_at)
        take_turn(caller);
}

/* What is not answered soon is handed back as unknown, for another replica to repeat. */
static void drain(struct caller *caller) {
    const int64_t deadline = clock_monotonic() + DRAIN_MS;
    while (caller->running.length > 0 && clock_monotonic() < deadline)
        run_once(caller);
    http_client_abandon(caller->client);
    while (caller->running.length > 0)
        end_as_unknown(caller, g_queue_peek_head(&caller->running), "the service is stopping");
    if (caller->ended.length > 0)
        take_turn(caller);
    g_queue_clear_full(&caller->ended, leased_call_free);
}

static void *run(void *argument) {
    g_autofree struct caller *caller = argument;
    while (!stop_is_requested())
        run_once(caller);
    drain(caller);
    http_client_free(caller->client);
    g_free(caller->paused_until);
    worker_drop(&caller->worker);
    return NULL;
}

void caller_start(struct service *service) {
    struct caller *caller = g_new0(struct caller, 1);
    wake_descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    caller->client = http_client_new(&provider_http);
    caller->paused_until = g_malloc0_n(providers_all()->count, sizeof *caller->paused_until);
    EACH (provider, *providers_all())
        count_calls(provider, 0, 0); /* Prometheus sees no rise in a series that starts above 0 */
    service_init_worker(service, &caller->worker, caller);
    service_spawn(service, "caller", run, caller);
}
