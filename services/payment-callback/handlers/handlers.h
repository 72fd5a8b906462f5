/* The handlers of the service's lanes. */
#pragma once

#include "common/jobs/runner.h"
#include "common/messaging/batch.h"
#include "common/messaging/handlers.h"
#include "common/service/service.h"
#include "services/payment-callback/providers/provider.h"
#include "services/payment-callback/rules/rules.h"
#include "services/payment-callback/store/locked_payments.h"

/* What the order service and `orderly reconcile` send. It stores what is to be done, and wakes the job runner, its
 * context. */
extern const struct handler_table payment_queue_handlers;
/* The gateway's calls about providers, the operators' queue and dead letters. */
extern const struct handler_table payment_call_handlers;
/* Prunes old callbacks, and notices work that nobody is doing. */
void housekeeping_run(struct batch *batch);

/* exceptions.c. The operators' queue. */
typedef LIST(const Exception *) exception_list;

/* Queues those that were not queued before. One that has a resolution resolves the entry with its key instead. */
void exceptions_raise(struct batch *batch, exception_list exceptions);

/* What a provider has said about that attempt or refund cannot be stored. */
void exceptions_raise_unstored(struct batch *batch, const char *reason, Exception *about);
void exceptions_list(struct batch *batch, const struct work *work);
void exceptions_resolve(struct batch *batch, const struct work *work);

/* reports.c. Turns what the rules decided into reports to the order service, log lines and entries for operators. */
void report_attempt(struct batch *batch, const struct attempt *attempt, struct attempt_effects effects);
/* What needs an operator is added to `exceptions`. */
void report_refund(struct locked_payments *payments, const struct refund *refund, struct refund_effects effects,
                   exception_list *exceptions);
/* The refund takes the place of that one, which failed or bounced. */
void report_refund_replaced(struct batch *batch, const struct refund *refund, const char *earlier_id,
                            exception_list *exceptions);
AttemptReport *describe_charge(struct arena *arena, const struct attempt *attempt, const struct charge *charge);

/* outside.c. What happens at a provider without Orderly asking for it. Each attempt is locked, and may be NULL. */
/* The payment id of that charge, or NULL. */
const char *outside_find_payment(struct batch *batch, const char *provider, struct charge_name charge);
/* For a refund that is not stored. False if the attempt has no such charge. */
bool outside_refund_book(struct locked_payments *payments, const struct attempt *attempt,
                         const struct refund_update *update, exception_list *exceptions);
void disputes_update(struct batch *batch, const char *provider, const struct attempt *attempt,
                     const struct dispute_update *update, exception_list *exceptions);
void disputes_report_again(struct batch *batch, const struct attempt *attempt);

#define LOG_ATTEMPT(attempt)                                                                                           \
    LOG_ID("order_id", (attempt)->order_id), LOG_TEXT("payment_id", (attempt)->id),                                    \
        LOG_TEXT("provider", (attempt)->provider), LOG_TRACE((attempt)->trace)
#define LOG_REFUND(refund)                                                                                             \
    LOG_ID("order_id", (refund)->order_id), LOG_TEXT("refund_id", (refund)->id),                                       \
        LOG_TEXT("provider", (refund)->provider), LOG_TRACE((refund)->trace)

/* reviews.c. What staff's recheck and re-drive of an order ask of this service. */
/* These go before and after payments_lock. */
void review_want(struct locked_payments *payments, const ReviewPayments *review);
void review_apply(struct locked_payments *payments, const ReviewPayments *review);

/* callbacks.c. Stores verified callbacks and applies their updates. */
struct received_callback {
    const struct provider *provider;
    struct http_request *request;
    struct callback callback;
    const char *payment_id; /* of the charge that it names, once that is found */
    bool is_set_aside;      /* it cannot be stored, though its neighbours can */
};
typedef LIST(struct received_callback) callback_list;

void callbacks_apply(struct batch *batch, callback_list callbacks);

/* callback_port.c. The thread that serves POST /callbacks/{provider}. Callbacks that arrive together share a
 * transaction, and none is acknowledged before that has committed. */
extern const struct setting callback_port_settings[];

MUST_CHECK bool callback_port_start(struct service *service, struct error *err);

/* provider_keys.c. Keeps the keys that providers sign with up to date, if any hands them out. */
void provider_keys_start(struct service *service);

/* provider_jobs.c. Attempts and refunds as jobs: the thread that calls providers about those that are due. */
extern const struct setting provider_job_settings[];

/* Makes the job runner the service's context. */
void provider_jobs_start(struct service *service);
