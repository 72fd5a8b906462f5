/* An order against the payment service's charges and refunds. */
#include "tools/operations/reconcile/compare/compare.h"

#include <inttypes.h>
#include <string.h>

/* A refund that is missing may have been paid before it was lost. A provider may forget its id after a day. */
#define SAFE_TO_RESEND_FOR HOURS(23)

struct review {
    struct arena *arena;
    const struct order_record *record;
    const Order *order;
    struct findings *findings;
};

static const char *shown(const struct review *review, const struct topic *about) {
    return shown_money(review->arena, about->amount, about->currency);
}

static bool is_charge_of(const struct topic *about, const Payment *payment) {
    return strcmp(about->payment_id, payment->id) == 0 && strcmp(about->reference, payment->reference) == 0;
}

static bool is_same_charge(const struct topic *a, const struct topic *b) {
    return strcmp(a->payment_id, b->payment_id) == 0 && strcmp(a->reference, b->reference) == 0;
}

/* After a restore of the orders alone, the money may have gone back and the units to another buyer. */
static bool is_safe_to_apply(const struct review *review, const struct topic *charge) {
    const struct order_record *record = review->record;
    EACH (refund, record->refunds)
        if (is_same_charge(&refund->about, charge))
            return false;
    size_t held = 0;
    EACH (line, record->holds)
        held += strcmp(line->state, "released") != 0;
    const Order__Status status = review->order->status;
    return held == review->order->n_lines ||
           (status != ORDER__STATUS__PENDING_PAYMENT && status != ORDER__STATUS__PAYING);
}

static void report_unapplied(const struct review *review, const struct topic *charge) {
    findings_add(review->findings, CHARGE_NOT_APPLIED, *charge,
                 "Order %" PRIu64 " has not heard of the charge %s of %s.", charge->order_id, charge->reference,
                 shown(review, charge));
    EACH_IN (attempt, review->order, payments)
        if (strcmp(attempt->id, charge->payment_id) == 0 && is_safe_to_apply(review, charge))
            findings_offer_repair(review->findings, SENT_BY_PAYMENT,
                                  PB_NEW(review->arena, AttemptReport, .payment_id = charge->payment_id,
                                         .order_id = charge->order_id, .state = ATTEMPT_REPORT__STATE__CHARGED,
                                         .reference = charge->reference, .amount = charge->amount,
                                         .currency = charge->currency));
}

/* 1.0.0 stored no reference, and returned spare charges in the order in which it lists them. NULL if there is none. */
static const Payment *charge_behind(const Order *order, const Refund *refund) {
    size_t earlier = 0;
    for (Refund *const *other = order->refunds; refund->automatic && *other != refund; other++)
        earlier += (*other)->automatic && strcmp((*other)->payment_id, refund->payment_id) == 0;
    EACH_IN (payment, order, payments) {
        if (strcmp(payment->id, refund->payment_id) != 0)
            continue;
        if (*refund->reference ? strcmp(payment->reference, refund->reference) == 0
                               : payment->status == PAYMENT__STATUS__SUCCEEDED &&
                                     (bool)payment->pays_order != (bool)refund->automatic && earlier-- == 0)
            return payment;
    }
    return NULL;
}

static void check_disputes(const struct review *review, const struct money *charge) {
    int64_t heard = 0;
    EACH_IN (dispute, review->order, disputes)
        heard += strcmp(dispute->reference, charge->about.reference) == 0 ? dispute->version : 0;
    if (heard >= charge->dispute_reports)
        return;
    findings_add(review->findings, DISPUTE_NOT_APPLIED, charge->about,
                 "Order %" PRIu64 " has not heard the latest of a dispute about the charge %s.", review->order->id,
                 charge->about.reference);
    ReviewPayments *again = PB_NEW(review->arena, ReviewPayments, .order_id = review->order->id);
    PB_ADD(review->arena, again, payment_ids, charge->about.payment_id);
    findings_offer_repair(review->findings, SENT_BY_ORDER, again);
}

static bool is_being_returned(const Order *order, const Payment *payment) {
    EACH_IN (refund, order, refunds)
        if (refund->automatic && charge_behind(order, refund) == payment)
            return true;
    return false;
}

static bool is_accounted_for(const Order *order, const Payment *payment, const struct money *charge) {
    if (payment->pays_order)
        return is_paid_status(order->status);
    return charge->is_queued || is_being_returned(order, payment);
}

static void check_charge(const struct review *review, const struct money *charge) {
    const Order *order = review->order;
    const struct topic *about = &charge->about;
    const Payment *known = NULL;
    EACH_IN (payment, order, payments)
        known = is_charge_of(about, payment) ? payment : known;
    const bool is_the_total = about->amount == order->total && strcmp(about->currency, order->currency) == 0;
    if (!known) {
        if (!charge->is_queued)
            report_unapplied(review, about);
    } else if (known->amount != about->amount || (known->pays_order && !is_the_total)) {
        findings_add(review->findings, CHARGE_MISMATCH, *about,
                     "The charge %s was %s, but order %" PRIu64 " lists it as %s, and its total is %s.",
                     about->reference, shown(review, about), order->id,
                     shown_money(review->arena, known->amount, order->currency),
                     shown_money(review->arena, order->total, order->currency));
    } else if (!is_accounted_for(order, known, charge)) {
        findings_add(review->findings, CHARGE_NOT_RETURNED, *about,
                     "The charge %s of %s does not pay order %" PRIu64 ", and is not being returned.", about->reference,
                     shown(review, about), order->id);
    }
}

static void check_payments(const struct review *review) {
    const Order *order = review->order;
    bool has_been_paid = order->total == 0;
    EACH_IN (payment, order, payments) {
        bool is_booked = !*payment->reference;
        EACH (charge, review->record->charges)
            is_booked |= is_charge_of(&charge->about, payment);
        const struct topic about = {.order_id = order->id,
                                    .provider = payment->provider,
                                    .payment_id = payment->id,
                                    .refund_id = "",
                                    .reference = payment->reference,
                                    .amount = payment->amount,
                                    .currency = order->currency};
        if (!is_booked)
            findings_add(review->findings, payment->pays_order ? PAID_WITHOUT_CHARGE : CHARGE_MISMATCH, about,
                         "Order %" PRIu64 " lists the charge %s of %s, which the payment service does not have.",
                         order->id, about.reference, shown(review, &about));
        has_been_paid |= payment->pays_order;
    }
    if (is_paid_status(order->status) && !has_been_paid)
        findings_add(review->findings, PAID_WITHOUT_CHARGE, topic_of_order(review->arena, order->id),
                     "Order %" PRIu64 " counts as paid, but lists no charge that paid it.", order->id);
}

static void report_unsent(const struct review *review, const Refund *refund, int64_t now) {
    const Order *order = review->order;
    const Payment *charge = charge_behind(order, refund);
    const struct topic about = {.order_id = order->id,
                                .provider = charge ? charge->provider : "",
                                .payment_id = refund->payment_id,
                                .refund_id = refund->id,
                                .reference = charge ? charge->reference : "",
                                .amount = refund->amount,
                                .currency = order->currency};
    const bool is_pending = refund->status == REFUND__STATUS__PENDING;
    findings_add(review->findings, is_pending ? REFUND_NOT_SENT : REFUND_MISMATCH, about,
                 "Order %" PRIu64 " lists the refund %s of %s as %s, but the payment service does not have it.",
                 order->id, refund->id, shown(review, &about),
                 pb_enum_name(&refund__status__descriptor, (int)refund->status).text);
    if (is_pending && charge && now - SAFE_TO_RESEND_FOR < refund->created_at)
        findings_offer_repair(review->findings, SENT_BY_ORDER,
                              PB_NEW(review->arena, SendRefund, .refund_id = refund->id, .order_id = order->id,
                                     .payment_id = charge->id, .provider = charge->provider,
                                     .reference = charge->reference, .amount = refund->amount,
                                     .currency = order->currency, .automatic = refund->automatic));
}

static void compare_refund(const struct review *review, const Refund *refund, const struct money *booked) {
    static const RefundReport__State reports[] = {[REFUND__STATUS__SUCCEEDED] = REFUND_REPORT__STATE__SUCCEEDED,
                                                  [REFUND__STATUS__FAILED] = REFUND_REPORT__STATE__FAILED,
                                                  [REFUND__STATUS__BOUNCED] = REFUND_REPORT__STATE__BOUNCED};
    const Order *order = review->order;
    const struct topic *about = &booked->about;
    const bool is_same_money = refund->amount == about->amount && strcmp(order->currency, about->currency) == 0;
    if (is_same_money && refund->status == booked->status)
        return;
    const bool lags = is_same_money && booked->status != REFUND__STATUS__PENDING && !booked->is_overruled &&
                      (refund->status == REFUND__STATUS__PENDING || refund->abandoned ||
                       (refund->status == REFUND__STATUS__SUCCEEDED && booked->status == REFUND__STATUS__BOUNCED));
    findings_add(review->findings, lags ? REFUND_NOT_APPLIED : REFUND_MISMATCH, *about,
                 "The refund %s is %s for %s, but order %" PRIu64 " lists it as %s for %s.", refund->id,
                 pb_enum_name(&refund__status__descriptor, (int)booked->status).text, shown(review, about), order->id,
                 pb_enum_name(&refund__status__descriptor, (int)refund->status).text,
                 shown_money(review->arena, refund->amount, order->currency));
    if (lags)
        findings_offer_repair(review->findings, SENT_BY_PAYMENT,
                              PB_NEW(review->arena, RefundReport, .refund_id = refund->id, .order_id = order->id,
                                     .state = reports[booked->status]));
}

static void report_unlisted(const struct review *review, const struct money *booked) {
    findings_add(review->findings, booked->is_outside ? REFUND_NOT_APPLIED : REFUND_MISMATCH, booked->about,
                 "Order %" PRIu64 " does not list the refund %s of %s.", review->order->id, booked->about.refund_id,
                 shown(review, &booked->about));
    if (!booked->is_outside)
        return;
    ReviewPayments *again = PB_NEW(review->arena, ReviewPayments, .order_id = review->order->id);
    PB_ADD(review->arena, again, payment_ids, booked->about.payment_id);
    PB_ADD(review->arena, again, refund_ids, booked->about.refund_id);
    findings_offer_repair(review->findings, SENT_BY_ORDER, again);
}

static void check_refunds(const struct review *review, int64_t now) {
    GHashTable *unlisted = arena_table_by_text(review->arena);
    EACH (booked, review->record->refunds)
        g_hash_table_insert(unlisted, (char *)booked->about.refund_id, booked);
    EACH_IN (refund, review->order, refunds) {
        const struct money *booked = g_hash_table_lookup(unlisted, refund->id);
        g_hash_table_remove(unlisted, refund->id);
        if (booked)
            compare_refund(review, refund, booked);
        else if (refund->amount > 0)
            report_unsent(review, refund, now);
    }
    EACH (booked, review->record->refunds)
        if (g_hash_table_contains(unlisted, booked->about.refund_id) &&
            !(booked->is_outside && booked->status == REFUND__STATUS__FAILED))
            report_unlisted(review, booked);
}

static void check_refund_totals(const struct review *review) {
    const Order *order = review->order;
    int64_t listed = 0;
    EACH_IN (refund, order, refunds)
        listed += !refund->automatic && refund->status == REFUND__STATUS__SUCCEEDED ? refund->amount : 0;
    if (listed != order->refunded_total ||
        (order->status == ORDER__STATUS__REFUNDED && order->total && !order->n_refunds))
        findings_add(review->findings, REFUND_TOTAL, topic_of_order(review->arena, order->id),
                     "Order %" PRIu64 " is %s with %s returned, but its refunds add up to %s.", order->id,
                     pb_enum_name(&order__status__descriptor, (int)order->status).text,
                     shown_money(review->arena, order->refunded_total, order->currency),
                     shown_money(review->arena, listed, order->currency));
    EACH (charge, review->record->charges) {
        int64_t returned = 0;
        EACH (refund, review->record->refunds)
            if (refund->status == REFUND__STATUS__SUCCEEDED && is_same_charge(&refund->about, &charge->about))
                returned += refund->about.amount;
        if (returned > charge->about.amount)
            findings_add(review->findings, REFUND_TOTAL, charge->about,
                         "The charge %s was %s, but its refunds add up to %s.", charge->about.reference,
                         shown(review, &charge->about), shown_money(review->arena, returned, charge->about.currency));
    }
}

void compare_money(struct arena *scratch, const struct order_record *record, int64_t now, struct findings *findings) {
    const struct review review = {scratch, record, record->order, findings};
    if (!record->order) {
        EACH (charge, record->charges)
            if (charge->booked_at >= record->archived_before)
                findings_add(findings, CHARGE_WITHOUT_ORDER, charge->about,
                             "The charge %s of %s is for order %" PRIu64 ", which does not exist.",
                             charge->about.reference, shown(&review, &charge->about), record->order_id);
        return;
    }
    EACH (charge, record->charges) {
        check_charge(&review, charge);
        check_disputes(&review, charge);
    }
    check_payments(&review);
    if (record->order->n_refunds > 0 || record->refunds.count > 0)
        check_refunds(&review, now);
    check_refund_totals(&review);
}
