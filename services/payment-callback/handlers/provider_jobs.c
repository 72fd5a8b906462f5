#include "services/payment-callback/handlers/provider_jobs.h"

#include "services/payment-callback/handlers/reports.h"
#include "services/payment-callback/store/locked_payments.h"
#include "services/payment-callback/store/sql.h"

static const char *const operation_names[] = {
    [OPERATION_CREATE] = "create",
    [OPERATION_QUERY] = "query",
    [OPERATION_CLOSE] = "close",
    [OPERATION_REFUND] = "refund",
    [OPERATION_QUERY_REFUND] = "query refund",
};

/* A refusal, and the 1st, 2nd, 4th, 8th, ... failure in a row. */
static bool is_worth_logging(const struct result *result, const struct schedule *before) {
    return result->outcome == OUTCOME_REFUSED ||
           (result->outcome == OUTCOME_UNKNOWN && (before->failures & (before->failures + 1)) == 0);
}

#define LOG_CALL(batch, result, ...)                                                                                   \
    log_later((batch)->log, LEVEL_WARNING, "a provider call failed",                                                   \
              LOG_TEXT("operation", operation_names[(result)->operation]), LOG_TEXT("error", (result)->cause),         \
              __VA_ARGS__)

static void record_for_attempt(struct store *store, const struct call *call) {
    struct attempt *attempt = store_attempt(store, call->attempt.id);
    if (!attempt) /* the transaction has failed */
        return;
    if (is_worth_logging(&call->result, &attempt->schedule))
        LOG_CALL(store->batch, &call->result, LOG_ATTEMPT(attempt));
    report_attempt(store->batch, attempt, attempt_after_call(store->batch->arena, attempt, &call->result, store->now));
}

static void record_for_refund(struct store *store, const struct call *call, exception_list *exceptions) {
    struct refund *refund = store_refund(store, call->refund.id);
    if (!refund)
        return;
    if (is_worth_logging(&call->result, &refund->schedule))
        LOG_CALL(store->batch, &call->result, LOG_REFUND(refund));
    report_refund(store->batch, refund, refund_after_call(refund, &call->result, store->now), exceptions);
}

void leases_record(struct batch *batch, const GQueue *ended) {
    struct store store = store_start(batch);
    exception_list exceptions = {0};
    for (const GList *link = ended->head; link; link = link->next) {
        const struct leased_call *leased = link->data;
        if (leased->group == GROUP_REFUND)
            store_want_refund(&store, leased->call.refund.id);
        else
            store_want_attempt(&store, leased->call.attempt.id);
    }
    store_load(&store);
    for (const GList *link = ended->head; link; link = link->next) {
        const struct leased_call *leased = link->data;
        if (leased->group == GROUP_REFUND)
            record_for_refund(&store, &leased->call, &exceptions);
        else
            record_for_attempt(&store, &leased->call);
    }
    store_save(&store);
    exceptions_raise(batch, exceptions);
}

void leases_renew(struct batch *batch, const GQueue *running) {
    struct db_columns attempts = {0}, refunds = {0};
    for (const GList *link = running->head; link; link = link->next) {
        const struct leased_call *leased = link->data;
        if (leased->group == GROUP_REFUND)
            db_add_row(batch->db, &refunds, DB_TEXT(leased->call.refund.id), DB_INT(leased->call.result.lease));
        else
            db_add_row(batch->db, &attempts, DB_TEXT(leased->call.attempt.id), DB_INT(leased->call.result.lease));
    }
    db_query_columns(batch->db, &sql_renew_attempt_leases, &attempts, DB_INT(LEASE_MS));
    db_query_columns(batch->db, &sql_renew_refund_leases, &refunds, DB_INT(LEASE_MS));
}

static struct leased_call *call_from_row(const struct provider *provider, enum call_group group,
                                         const struct db_rows *row) {
    struct leased_call *leased = g_new(struct leased_call, 1);
    *leased = (struct leased_call){{.provider = provider, .result = {.lease = db_int(row, "calls")}}, group};
    struct call *call = &leased->call;
    if (group == GROUP_REFUND) {
        call->refund = refund_from_row(&call->arena, row);
        call->refund.charged = db_int(row, "charged");
        call->result.operation = db_bool(row, "must_query") ? OPERATION_QUERY_REFUND : OPERATION_REFUND;
    } else {
        call->attempt = attempt_from_row(&call->arena, row);
        call->now = db_time(row, "now");
        call->result.operation = attempt_next_operation(&call->attempt, call->now);
    }
    return leased;
}

void leases_take(struct batch *batch, const struct provider *provider, const int64_t room[GROUP_COUNT], GQueue *taken) {
    struct db_rows *rows[GROUP_COUNT] = {0};
    for (enum call_group group = 0; group < GROUP_COUNT; group++) {
        if (room[group] > 0 && group == GROUP_REFUND)
            rows[group] =
                db_query(batch->db, &sql_lease_refunds, DB_TEXT(provider->name), DB_INT(room[group]), DB_INT(LEASE_MS));
        else if (room[group] > 0)
            rows[group] = db_query(batch->db, &sql_lease_attempts, DB_TEXT(provider->name), DB_INT(room[group]),
                                   DB_INT(LEASE_MS), DB_BOOL(group == GROUP_URGENT));
    }
    for (enum call_group group = 0; group < GROUP_COUNT; group++)
        while (rows[group] && db_next(rows[group]))
            g_queue_push_tail(taken, call_from_row(provider, group, rows[group]));
}

void leased_call_free(void *leased) {
    arena_drop(&((struct leased_call *)leased)->call.arena);
    g_free(leased);
}
