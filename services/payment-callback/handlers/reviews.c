#include "services/payment-callback/handlers/reviews.h"

#include "services/payment-callback/handlers/reports.h"
#include "services/payment-callback/providers/providers.h"
#include "services/payment-callback/store/sql.h"

void review_want(struct store *store, const ReviewPayments *review) {
    for (size_t i = 0; i < review->n_payment_ids; i++)
        store_want_attempt(store, review->payment_ids[i]);
    for (size_t i = 0; i < review->n_refund_ids; i++)
        store_want_refund(store, review->refund_ids[i]);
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
    struct attempt_effects effects = attempt_recap(&attempt);
    effects.opened = effects.opened && providers_find(attempt.provider);
    report_attempt(batch, &attempt, effects);
}

/* What is not stored yet is still on its way here, and will be reported in its turn. */
void review_carry_out(struct store *store, const ReviewPayments *review) {
    for (size_t i = 0; i < review->n_payment_ids; i++) {
        struct attempt *attempt = store_attempt(store, review->payment_ids[i]);
        if (!attempt)
            continue;
        report_attempt_again(store->batch, *attempt);
        if (review->ask_provider && providers_find(attempt->provider))
            attempt_recheck(attempt, store->now);
    }
    for (size_t i = 0; i < review->n_refund_ids; i++) {
        struct refund *refund = store_refund(store, review->refund_ids[i]);
        if (!refund)
            continue;
        report_refund(store->batch, refund, refund_recap(refund), &(exception_list){0});
        if (review->ask_provider)
            refund_recheck(refund, store->now);
    }
}
