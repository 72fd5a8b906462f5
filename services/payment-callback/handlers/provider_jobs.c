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
    {"ORDERLY_PROVIDER_CONCURRENCY", SETTING_NUMBER, &concurrency, "128", 4, 1024,
     .help = "The most calls that one replica has in flight at one provider."},
    {0},
};

/* The context of each of its pools. */
struct provider_pools {
    const struct provider *provider;
    struct job_pool urgent, refunds, checks;
};

static struct db_rows *lease(struct batch *batch, const struct job_pool *pool, int64_t room) {
    const struct provider_pools *pools = pool->context;
    const char *provider = pools->provider->name;
    if (pool == &pools->refunds)
        return db_query(batch->db, &sql_lease_refunds, DB_TEXT(provider), DB_INT(room), DB_INT(JOB_LEASE_MS));
    return db_query(batch->db, &sql_lease_attempts, DB_TEXT(provider), DB_INT(room), DB_INT(JOB_LEASE_MS),
                    DB_BOOL(pool == &pools->urgent));
}

static void *read_call(struct job *job, const struct db_rows *row) {
    const struct provider_pools *pools = job->pool->context;
    struct call *call = ARENA_NEW(&job->arena, struct call, .arena = &job->arena, .provider = pools->provider,
                                  .result.lease = job->lease);
    if (job->pool == &pools->refunds) {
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
    pools->checks.paused_until = MAX(pools->checks.paused_until, until);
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
    report_refund(payments->batch, refund, refund_after_call(refund, &call->result, payments->now), exceptions);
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
        pools->urgent = (struct job_pool){&sql_renew_attempt_leases, concurrency / 2, .context = pools};
        pools->refunds = (struct job_pool){&sql_renew_refund_leases, concurrency / 4, .context = pools};
        pools->checks = (struct job_pool){&sql_renew_attempt_leases, concurrency / 4, .context = pools};
        job_runner_add_pool(runner, &pools->urgent);
        job_runner_add_pool(runner, &pools->refunds);
        job_runner_add_pool(runner, &pools->checks);
        count_calls(provider, 0, 0); /* Prometheus sees no rise in a series that starts above 0 */
    }
    service_init_worker(service, &runner->worker, runner);
    service_add_task(service, job_runner_task(runner));
}
