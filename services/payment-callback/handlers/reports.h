/* Turns what the rules decided into reports to the order service, log lines and entries for operators. */
#pragma once

#include "services/payment-callback/handlers/exceptions.h"
#include "services/payment-callback/rules/rules.h"

void report_attempt(struct batch *batch, const struct attempt *attempt, struct attempt_effects effects);
/* What needs an operator is added to `exceptions`. */
void report_refund(struct batch *batch, const struct refund *refund, struct refund_effects effects,
                   exception_list *exceptions);

#define LOG_ATTEMPT(attempt)                                                                                           \
    LOG_ID("order_id", (attempt)->order_id), LOG_TEXT("payment_id", (attempt)->id),                                    \
        LOG_TEXT("provider", (attempt)->provider), LOG_TRACE((attempt)->trace)
#define LOG_REFUND(refund)                                                                                             \
    LOG_ID("order_id", (refund)->order_id), LOG_TEXT("refund_id", (refund)->id),                                       \
        LOG_TEXT("provider", (refund)->provider), LOG_TRACE((refund)->trace)
