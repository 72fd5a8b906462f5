#include "services/payment-callback/handlers/handlers.h"
#include "services/payment-callback/providers/registry.h"
#include "services/payment-callback/store/sql.h"

void review_want(struct locked_payments *payments, const ReviewPayments *review) {
    for (size_t i = 0; i < review->n_payment_ids; i++)
        payments_want_attempt(payments, review->payment_ids[i]);
    for (size_t i = 0; i < review->n_refund_ids; i++)
        payments_want_refund(payments, review->refund_ids[i]);
}

/* An order knows every charge that it has refunded. One that a restore made forget it must not be paid by it. */
static charge_list charges_without_refund(struct batch *batch, const struct attempt *attempt) {
    charge_list kept = {0};
    EACH (charge, attempt->charges)
        if (!db_next(db_query(batch->db, &sql_find_refund_of_charge, DB_TEXT(attempt->id), DB_TEXT(charge->reference))))
            LIST_ADD(batch->arena, kept, *charge);
    return kept;
}

static void report_attempt_again(struct batch *batch, struct attempt attempt) {
    attempt.charges = charges_without_refund(batch, &attempt);
    struct attempt_effects effects = attempt_effects_so_far(&attempt);
    effects.opened = effects.opened && providers_find(attempt.provider);
    report_attempt(batch, &attempt, effects);
}

/* What is not stored yet is still on its way here, and will be reported in its turn. */
void review_apply(struct locked_payments *payments, const ReviewPayments *review) {
    for (size_t i = 0; i < review->n_payment_ids; i++) {
        struct attempt *attempt = payments_find_attempt(payments, review->payment_ids[i]);
        if (!attempt)
            continue;
        report_attempt_again(payments->batch, *attempt);
        disputes_report_again(payments->batch, attempt);
        if (review->ask_provider && providers_find(attempt->provider))
            attempt_recheck(attempt, payments->now);
    }
    for (size_t i = 0; i < review->n_refund_ids; i++) {
        struct refund *refund = payments_find_refund(payments, review->refund_ids[i]);
        if (!refund)
            continue;
        report_refund(payments, refund, refund_effects_so_far(refund), &(exception_list){0});
        if (review->ask_provider)
            refund_recheck(refund, payments->now);
    }
}
