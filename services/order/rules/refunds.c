#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

enum { AUTOMATIC_ID_BYTES = 15 }; /* as hex after one letter, within every provider's 32 characters */

static void send_refund(struct decision *decision, const Refund *refund, const Payment *charge) {
    decision_send(decision,
                  PB_NEW(decision->arena, SendRefund, .refund_id = refund->id, .order_id = decision->order->id,
                         .payment_id = charge->id, .provider = charge->provider, .reference = charge->reference,
                         .amount = refund->amount, .currency = decision->order->currency,
                         .automatic = refund->automatic));
}

static const char *automatic_refund_id(struct arena *arena, const Payment *charge) {
    const char *identity = arena_printf(arena, "%s %s", charge->id, charge->reference);
    char hex[2 * AUTOMATIC_ID_BYTES + 1];
    hex_encode(hex, digest_of(identity, strlen(identity)).data, AUTOMATIC_ID_BYTES);
    return arena_printf(arena, "A%s", hex);
}

static bool is_refund_of(struct arena *arena, const Refund *refund, const Payment *charge) {
    return refund->automatic ? strcmp(refund->id, automatic_refund_id(arena, charge)) == 0 : charge->pays_order;
}

void order_resend_refunds(struct decision *decision) {
    EACH_IN (refund, decision->order, refunds)
        EACH_IN (charge, decision->order, payments)
            if (refund->status == REFUND__STATUS__PENDING && is_refund_of(decision->arena, refund, charge))
                send_refund(decision, refund, charge);
}

void order_return_charge(struct decision *decision, const Payment *charge) {
    Refund *refund =
        PB_NEW(decision->arena, Refund, .id = automatic_refund_id(decision->arena, charge), .payment_id = charge->id,
               .status = REFUND__STATUS__PENDING, .amount = charge->amount, .automatic = true,
               .reason = decision->order->paid_at ? "duplicate_payment" : "late_payment", .created_at = decision->now);
    PB_ADD(decision->arena, decision->order, refunds, refund);
    send_refund(decision, refund, charge);
}

static const Payment *kept_charge(const Order *order) {
    EACH_IN (payment, order, payments)
        if (payment->pays_order)
            return payment;
    return NULL;
}

/* Staff watch the refunds that they begin. This is for a failure that leaves somebody else waiting. */
static void tell_operators(struct decision *decision, const Refund *refund, const char *consequence) {
    const Order *order = decision->order;
    const Payment *charge = kept_charge(order);
    const char *detail = arena_printf(decision->arena, "A refund failed. %s%s%s", consequence,
                                      *refund->failure_reason ? " Reason: " : "", refund->failure_reason);
    Exception *exception =
        PB_NEW(decision->arena, Exception, .kind = "refund_failed", .detail = detail, .order_id = order->id,
               .payment_id = charge->id, .refund_id = refund->id, .provider = charge->provider,
               .reference = charge->reference, .amount = refund->amount, .currency = order->currency);
    decision_send(decision, PB_NEW(decision->arena, RaiseException, .exception = exception));
}

static void take_failure(struct decision *decision, const Refund *refund) {
    Order *order = decision->order;
    const bool has_restocked = order_keep_restocked_units(order, refund);
    order_review_status(decision);
    if (refund->answers_request)
        tell_operators(decision, refund, "The buyer had asked for it.");
    else if (has_restocked || refund->resends > 0)
        tell_operators(decision, refund, "The buyer is still owed the money.");
    else if (refund->n_lines && order->completes_at && order_has_unsent_units(order))
        tell_operators(decision, refund, "The order counts as shipped, and has unsent units again.");
}

static void end_refund(struct decision *decision, Refund *refund, Refund__Status status, const char *reason) {
    const Refund__Status before = refund->status;
    refund->status = status;
    refund->failure_reason = reason;
    refund->ended_at = decision->now;
    decision_touch(decision);
    if (refund->automatic) {
        if (status == REFUND__STATUS__SUCCEEDED)
            decision_emit(decision, "order.payment_returned")->refund = refund;
        return;
    }
    if (before == REFUND__STATUS__SUCCEEDED)
        decision->order->refunded_total -= refund->amount;
    if (status == REFUND__STATUS__SUCCEEDED)
        decision->order->refunded_total += refund->amount;
    if (status == REFUND__STATUS__BOUNCED) /* it frees the money, and never the units */
        refund->freed = refund->amount;
    if (before == REFUND__STATUS__PENDING && status != REFUND__STATUS__FAILED) /* a bounce implies a success */
        order_restock_refund(decision, refund);
    decision_emit(decision, status == REFUND__STATUS__SUCCEEDED ? "order.refund_succeeded" : "order.refund_failed")
        ->refund = refund;
    if (status == REFUND__STATUS__FAILED)
        take_failure(decision, refund);
    else
        order_review_status(decision);
}

static Problem *plan_refund(const struct decision *decision, const IssueRefund *request, struct refund_plan *plan) {
    if (!decision->order->paid_at)
        return decision_forbids(decision, "refunded");
    Problem *problem = refund_plan_make(decision->arena, decision->order, request, plan);
    return problem ? problem : decision_check_size(decision);
}

Problem *order_preview_refund(const struct decision *decision, const IssueRefund *request, RefundPreview **preview) {
    struct refund_plan plan = {0};
    Problem *problem = plan_refund(decision, request, &plan);
    *preview = plan.preview;
    return problem;
}

Problem *order_issue_refund(struct decision *decision, const IssueRefund *request, Refund **issued) {
    Order *order = decision->order;
    EACH_IN (earlier, order, refunds) {
        if (!earlier->automatic && bytes_equal(earlier->key_digest, request->key_digest)) {
            *issued = earlier;
            return earlier->fingerprint == request->fingerprint ? NULL : problem_key_reused(decision->arena);
        }
    }
    struct refund_plan plan = {0};
    Problem *problem = plan_refund(decision, request, &plan);
    if (problem)
        return problem;

    Refund *refund = *issued = plan.refund;
    const Payment *charge = kept_charge(order);
    refund->id = arena_printf(decision->arena, "R%" PRIu64 "_%zu", order->id, order->n_refunds + 1);
    refund->payment_id = charge ? charge->id : "";
    refund->reason = request->reason;
    refund->created_at = decision->now;
    refund->key_digest = request->key_digest;
    refund->fingerprint = request->fingerprint;
    order->lines = plan.order->lines;
    PB_ADD(decision->arena, order, refunds, refund);
    order_recount(order);
    refund->answers_request = refund_answers_request(order, refund);
    if (refund->answers_request) /* approved, in whole or in part */
        order->refund_request = NULL;
    decision_touch(decision);
    if (charge && refund->amount > 0) {
        send_refund(decision, refund, charge);
        order_review_status(decision);
    } else {
        end_refund(decision, refund, REFUND__STATUS__SUCCEEDED, "");
    }
    return NULL;
}

/* Whatever of its money has not been sent again by now is no longer owed. */
static void settle_by_hand(struct decision *decision, Refund *refund) {
    if (refund->is_settled_by_hand || refund->automatic)
        return;
    refund->is_settled_by_hand = true;
    refund->freed -= MIN(refund->freed, decision->order->refund_owed);
    decision_touch(decision);
    order_review_status(decision);
}

bool order_refund_reported(struct decision *decision, const RefundReport *report) {
    Refund *refund = NULL;
    EACH_IN (each, decision->order, refunds)
        if (strcmp(each->id, report->refund_id) == 0)
            refund = each;
    if (!refund)
        return false;
    const bool is_pending = refund->status == REFUND__STATUS__PENDING;
    switch (report->state) {
    case REFUND_REPORT__STATE__SUCCEEDED:
        if (is_pending)
            end_refund(decision, refund, REFUND__STATUS__SUCCEEDED, "");
        return refund->status != REFUND__STATUS__FAILED;
    case REFUND_REPORT__STATE__FAILED:
        if (is_pending)
            end_refund(decision, refund, REFUND__STATUS__FAILED, report->reason);
        return refund->status == REFUND__STATUS__FAILED;
    case REFUND_REPORT__STATE__BOUNCED:
    case REFUND_REPORT__STATE__SETTLED_BY_HAND:
        if (is_pending || refund->status == REFUND__STATUS__SUCCEEDED)
            end_refund(decision, refund, REFUND__STATUS__BOUNCED, report->reason);
        if (refund->status == REFUND__STATUS__BOUNCED && report->state == REFUND_REPORT__STATE__SETTLED_BY_HAND)
            settle_by_hand(decision, refund);
        return refund->status == REFUND__STATUS__BOUNCED;
    default:
        return false;
    }
}
