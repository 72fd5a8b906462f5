#include "common/jobs/runner.h"
#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"
#include "services/payment-callback/store/sql.h"

METRIC(calls_made, INFRASTRUCTURE, "orderly_provider_calls_total", "Calls to providers.", "provider");
METRIC(calls_failed, INFRASTRUCTURE, "orderly_provider_call_failures_total",
       "Calls to providers that had no usable answer.", "provider");
METRIC(calls_limited, INFRASTRUCTURE, "orderly_provider_calls_rate_limited_total",
       "Calls that a provider refused as too many.");
METRIC(calls_running, INFRASTRUCTURE, "orderly_provider_calls_running", "Calls to providers that are in flight.");

static int64_t concurrency;

const struct setting provider_job_settings[] = {
    {"ORDERLY_PROVIDER_CONCURRENCY", SETTING_NUMBER, &concurrency, "256", 4, 4096,
     .help = "The most calls that one replica has in flight at one provider."},
    {0},
};

enum { CREATES, CLOSES, REFUNDS, CHECKS, POOL_COUNT };

/* Each has its own share of the calls in flight and its own pace, so that none starves another. */
static const struct {
    const char *name;
    const struct sql *lease, *renew;
    int64_t eighths;
} pool_kinds[] = {
    [CREATES] = {"creates", &sql_lease_creates, &sql_renew_attempt_leases, 4},
    [CLOSES] = {"closes", &sql_lease_closes, &sql_renew_attempt_leases, 2},
    [REFUNDS] = {"refunds", &sql_lease_refunds, &sql_renew_refund_leases, 1},
    [CHECKS] = {"checks", &sql_lease_checks, &sql_renew_attempt_leases, 1},
};

/* The context of each of its pools. */
struct provider_pools {
    const struct provider *provider;
    struct job_pool of[POOL_COUNT];
};

static struct db_rows *take_turns(struct batch *batch, const struct job_pool *pool, int64_t room) {
    const struct provider_pools *pools = pool->context;
    return db_query(batch->db, &sql_take_turns, DB_TEXT(pools->provider->name),
                    DB_TEXT(pool_kinds[pool - pools->of].name), DB_INT(room), DB_INT(pool->gap));
}

static struct db_rows *lease(struct batch *batch, const struct job_pool *pool, int64_t room) {
    const struct provider_pools *pools = pool->context;
    return db_query(batch->db, pool_kinds[pool - pools->of].lease, DB_TEXT(pools->provider->name), DB_INT(room),
                    DB_INT(JOB_LEASE_MS));
}

static void *read_call(struct job *job, const struct db_rows *row) {
    const struct provider_pools *pools = job->pool->context;
    struct call *call = ARENA_NEW(&job->arena, struct call, .arena = &job->arena, .provider = pools->provider,
                                  .result.lease = job->lease);
    if (job->pool == &pools->of[REFUNDS]) {
        call->refund = refund_from_row(call->arena, row);
        call->refund.charged = db_int(row, "charged");
        call->result.operation = db_bool(row, "must_query") ? OPERATION_QUERY_REFUND : OPERATION_REFUND;
    } else {
        call->attempt = attempt_from_row(call->arena, row);
        call->now = db_time(row, "now");
        call->result.operation = attempt_next_operation(&call->attempt, call->now);
    }
    return call;
}

/* A limit is on the whole account, so calls of that pool pause. So do checks, for which nobody waits. */
static void slow_down(struct job_pool *pool, int64_t wait) {
    struct provider_pools *pools = pool->context;
    const int64_t until = clock_monotonic() + wait + backoff(SECONDS(1), SECONDS(1), 0);
    pool->paused_until = MAX(pool->paused_until, until);
    pools->of[CHECKS].paused_until = MAX(pools->of[CHECKS].paused_until, until);
    metric_add(&calls_limited, 0, 1);
}

static void count_calls(const struct provider *provider, int64_t made, int64_t failed) {
    metric_add(&calls_made, metric_series(&calls_made, provider->name), made);
    metric_add(&calls_failed, metric_series(&calls_failed, provider->name), failed);
}

static const struct http_call *advance(struct job *job, const struct http_reply *reply) {
    struct call *call = job->state;
    const struct http_call *request = call_advance(call, reply);
    if (request)
        return request;
    call->result.made_nothing |= call->result.is_rate_limited && call->result.operation == OPERATION_CREATE;
    if (call->result.is_rate_limited)
        slow_down(job->pool, call->result.wait);
    else if (call->result.operation == OPERATION_REFUND)
        call->result.wait = MAX(call->result.wait, call->provider->kind->refund_query_delay);
    count_calls(call->provider, 1, call->result.outcome == OUTCOME_UNKNOWN);
    return NULL;
}

static const char *const operation_names[] = {
    [OPERATION_CREATE] = "create",
    [OPERATION_QUERY] = "query",
    [OPERATION_CLOSE] = "close",
    [OPERATION_REFUND] = "refund",
    [OPERATION_QUERY_REFUND] = "query refund",
};

static bool is_worth_logging(const struct result *result, const struct schedule *before) {
    return result->outcome == OUTCOME_REFUSED ||
           (result->outcome == OUTCOME_UNKNOWN && is_failure_worth_logging(before->failures));
}

#define LOG_CALL(batch, result, ...)                                                                                   \
    log_later((batch)->log, LEVEL_WARNING, "a provider call failed",                                                   \
              LOG_TEXT("operation", operation_names[(result)->operation]), LOG_TEXT("error", (result)->cause),         \
              __VA_ARGS__)

static void record_for_attempt(struct locked_payments *payments, const struct call *call) {
    struct attempt *attempt = payments_find_attempt(payments, call->attempt.id);
    if (!attempt) /* the transaction has failed */
        return;
    if (is_worth_logging(&call->result, &attempt->schedule))
        LOG_CALL(payments->batch, &call->result, LOG_ATTEMPT(attempt));
    report_attempt(payments->batch, attempt,
                   attempt_after_call(payments->batch->arena, attempt, &call->result, payments->now));
}

static void record_for_refund(struct locked_payments *payments, const struct call *call, exception_list *exceptions) {
    struct refund *refund = payments_find_refund(payments, call->refund.id);
    if (!refund)
        return;
    if (is_worth_logging(&call->result, &refund->schedule))
        LOG_CALL(payments->batch, &call->result, LOG_REFUND(refund));
    report_refund(payments, refund, refund_after_call(refund, &call->result, payments->now), exceptions);
}

static void record(struct batch *batch, struct job *const *ended, size_t count) {
    struct locked_payments payments = payments_begin(batch);
    exception_list exceptions = {0};
    for (size_t i = 0; i < count; i++) {
        const struct call *call = ended[i]->state;
        if (call->refund.id)
            payments_want_refund(&payments, call->refund.id);
        else
            payments_want_attempt(&payments, call->attempt.id);
    }
    payments_lock(&payments);
    for (size_t i = 0; i < count; i++) {
        const struct call *call = ended[i]->state;
        if (call->refund.id)
            record_for_refund(&payments, call, &exceptions);
        else
            record_for_attempt(&payments, call);
    }
    payments_save(&payments);
    exceptions_raise(batch, exceptions);
}

static void set_aside(struct batch *batch, const struct job *job, const char *reason) {
    const struct call *call = job->state;
    const bool is_refund = call->refund.id;
    db_query(batch->db, is_refund ? &sql_put_off_refund : &sql_put_off_attempt, DB_TEXT(job->id),
             DB_INT(JOB_SET_ASIDE));
    exceptions_raise_unstored(batch, reason,
                              PB_NEW(batch->arena, Exception, .provider = call->provider->name,
                                     .order_id = is_refund ? call->refund.order_id : call->attempt.order_id,
                                     .payment_id = is_refund ? call->refund.payment_id : call->attempt.id,
                                     .refund_id = call->refund.id));
}

static const struct job_spec spec = {
    .name = "caller",
    .http = &provider_http,
    .running = &calls_running,
    .take_turns = take_turns,
    .lease = lease,
    .read = read_call,
    .advance = advance,
    .record = record,
    .set_aside = set_aside,
};

void provider_jobs_start(struct service *service) {
    struct job_runner *runner = service->context = arena_alloc(&service->arena, sizeof *runner);
    job_runner_init(runner, &spec);
    EACH (provider, *providers_all()) {
        struct provider_pools *pools = ARENA_NEW(&runner->arena, struct provider_pools, provider);
        for (size_t i = 0; i < POOL_COUNT; i++) {
            pools->of[i] = (struct job_pool){pool_kinds[i].renew, MAX(concurrency * pool_kinds[i].eighths / 8, 1),
                                             .gap = gap_between_calls(provider->rate), .context = pools};
            job_runner_add_pool(runner, &pools->of[i]);
        }
        count_calls(provider, 0, 0); /* Prometheus sees no rise in a series that starts above 0 */
    }
    service_init_worker(service, &runner->worker, runner);
    service_add_task(service, job_runner_task(runner));
}
