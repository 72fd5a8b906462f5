#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

enum { AUTOMATIC_ID_BYTES = 15 }; /* as hex after one letter, within every provider's 32 characters */

static const char *automatic_refund_id(struct arena *arena, const char *origin, const char *reference) {
    const char *identity = arena_printf(arena, "%s %s", origin, reference);
    char hex[2 * AUTOMATIC_ID_BYTES + 1];
    hex_encode(hex, digest_of(identity, strlen(identity)).data, AUTOMATIC_ID_BYTES);
    return arena_printf(arena, "A%s", hex);
}

static bool is_refund_of(struct arena *arena, const Refund *refund, const Payment *charge) {
    if (!refund->automatic)
        return charge->pays_order;
    if (!*refund->reference)
        return strcmp(refund->id, automatic_refund_id(arena, charge->id, charge->reference)) == 0;
    return strcmp(refund->payment_id, charge->id) == 0 && strcmp(refund->reference, charge->reference) == 0;
}

static const Payment *charge_of(const struct decision *decision, const Refund *refund) {
    EACH_IN (charge, decision->order, payments)
        if (is_refund_of(decision->arena, refund, charge))
            return charge;
    return NULL;
}

SendRefund *refund_send(struct decision *decision, const Refund *refund, SendRefund__Instruction instruction) {
    const Order *order = decision->order;
    const Payment *charge = charge_of(decision, refund);
    SendRefund *message = PB_NEW(decision->arena, SendRefund, .refund_id = refund->id, .order_id = order->id,
                                 .payment_id = charge->id, .provider = charge->provider, .reference = charge->reference,
                                 .amount = refund->amount, .currency = order->currency, .automatic = refund->automatic,
                                 .instruction = instruction, .instruction_number = order->version);
    decision_send(decision, message);
    return message;
}

void order_resend_refunds(struct decision *decision) {
    EACH_IN (refund, decision->order, refunds) {
        if (refund->abandoned)
            refund_send(decision, refund, SEND_REFUND__INSTRUCTION__ABANDON);
        else if (refund->confirmed && refund->status == REFUND__STATUS__SUCCEEDED)
            refund_send(decision, refund, SEND_REFUND__INSTRUCTION__CONFIRM);
        else if (refund->status == REFUND__STATUS__PENDING)
            refund_send(decision, refund, SEND_REFUND__INSTRUCTION__SEND);
    }
}

static Refund *add_automatic(struct decision *decision, const Payment *charge, const char *origin, const char *reason) {
    Refund *refund =
        PB_NEW(decision->arena, Refund, .id = automatic_refund_id(decision->arena, origin, charge->reference),
               .payment_id = charge->id, .reference = charge->reference, .status = REFUND__STATUS__PENDING,
               .amount = charge->amount, .automatic = true, .reason = reason, .created_at = decision->now);
    PB_ADD(decision->arena, decision->order, refunds, refund);
    return refund;
}

void order_return_charge(struct decision *decision, const Payment *charge) {
    const char *reason = decision->order->paid_at ? "duplicate_payment" : "late_payment";
    refund_send(decision, add_automatic(decision, charge, charge->id, reason), SEND_REFUND__INSTRUCTION__SEND);
}

Refund *order_add_automatic_again(struct decision *decision, const Refund *earlier) {
    Refund *refund = add_automatic(decision, charge_of(decision, earlier), earlier->id, earlier->reason);
    refund->amount = earlier->amount;
    return refund;
}

const Payment *order_kept_charge(const Order *order) {
    EACH_IN (payment, order, payments)
        if (payment->pays_order)
            return payment;
    return NULL;
}

static void raise_exception(struct decision *decision, const Refund *refund, const char *kind, const char *detail) {
    const Payment *charge = charge_of(decision, refund);
    Exception *exception =
        PB_NEW(decision->arena, Exception, .kind = kind, .detail = detail, .order_id = decision->order->id,
               .payment_id = charge->id, .refund_id = refund->id, .provider = charge->provider,
               .reference = charge->reference, .amount = refund->amount, .currency = decision->order->currency);
    decision_send(decision, PB_NEW(decision->arena, RaiseException, .exception = exception));
}

/* Staff watch the refunds that they begin. This is for a failure that leaves somebody else waiting. */
static void tell_operators(struct decision *decision, const Refund *refund, const char *consequence) {
    raise_exception(decision, refund, "refund_failed",
                    arena_printf(decision->arena, "A refund failed. %s%s%s", consequence,
                                 *refund->failure_reason ? " Reason: " : "", refund->failure_reason));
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

void refund_end(struct decision *decision, Refund *refund, Refund__Status status, const char *reason) {
    const Refund__Status before = refund->status;
    refund->status = status;
    refund->failure_reason = reason;
    refund->ended_at = decision->now;
    decision_touch(decision);
    if (refund->automatic) {
        if (status == REFUND__STATUS__SUCCEEDED)
            decision_emit(decision, "order.payment_returned")->refund = refund;
        if (refund->abandoned)
            tell_operators(decision, refund, "Staff abandoned it, and the money is still with the shop.");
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

void order_add_refund(struct decision *decision, const struct refund_plan *plan) {
    Order *order = decision->order;
    const Payment *charge = order_kept_charge(order);
    plan->refund->id = arena_printf(decision->arena, "R%" PRIu64 "_%zu", order->id, order->n_refunds + 1);
    plan->refund->payment_id = charge ? charge->id : "";
    plan->refund->created_at = decision->now;
    order->lines = plan->order->lines;
    PB_ADD(decision->arena, order, refunds, plan->refund);
}

Problem *order_issue_refund(struct decision *decision, const IssueRefund *request, Refund **issued) {
    Order *order = decision->order;
    EACH_IN (earlier, order, refunds) {
        if (earlier->key_digest.len && bytes_equal(earlier->key_digest, request->key_digest)) {
            *issued = earlier;
            return earlier->fingerprint == request->fingerprint ? NULL : problem_key_reused(decision->arena);
        }
    }
    struct refund_plan plan = {0};
    Problem *problem = plan_refund(decision, request, &plan);
    if (problem)
        return problem;

    Refund *refund = *issued = plan.refund;
    g_assert(refund);
    refund->reason = request->reason;
    refund->key_digest = request->key_digest;
    refund->fingerprint = request->fingerprint;
    order_add_refund(decision, &plan);
    order_recount(order);
    refund->answers_request = refund_answers_request(order, refund);
    if (refund->answers_request) /* approved, in whole or in part */
        order->refund_request = NULL;
    decision_touch(decision);
    if (*refund->payment_id && refund->amount > 0) {
        refund_send(decision, refund, SEND_REFUND__INSTRUCTION__SEND);
        order_review_status(decision);
    } else {
        refund_end(decision, refund, REFUND__STATUS__SUCCEEDED, "");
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

Refund *order_find_refund(const Order *order, const char *id) {
    EACH_IN (refund, order, refunds)
        if (strcmp(refund->id, id) == 0)
            return refund;
    return NULL;
}

static bool fits_in_total(const Order *order, int64_t amount) {
    return amount > 0 && amount <= order->total - order->refunded_total;
}

/* It names no units, so staff cancel those with a refund of no money. NULL if it cannot be true. */
static Refund *add_outside(struct decision *decision, const RefundReport *report) {
    Order *order = decision->order;
    const Payment *charge =
        order_attempt_reported(decision, report->charge) ? order_find_charge(order, report->charge) : NULL;
    if (!charge || (charge->pays_order && !fits_in_total(order, report->amount)))
        return NULL;
    Refund *refund =
        PB_NEW(decision->arena, Refund, .id = report->refund_id, .payment_id = charge->id,
               .reference = charge->reference, .status = REFUND__STATUS__PENDING, .amount = report->amount,
               .reason = "outside", .outside = true, .automatic = !charge->pays_order, .created_at = decision->now,
               .resends = charge->pays_order ? MIN(report->amount, order->refund_owed) : 0);
    PB_ADD(decision->arena, order, refunds, refund);
    return refund;
}

/* Its units may have shipped or been refunded since, so only its money counts. */
static bool revive_abandoned(struct decision *decision, Refund *refund) {
    if (!refund->automatic && !fits_in_total(decision->order, refund->amount))
        return false;
    refund->n_lines = 0;
    refund->abandoned = refund->restock = refund->covers_shipping = false;
    refund->resends = MIN(refund->resends, decision->order->refund_owed);
    refund->status = REFUND__STATUS__PENDING;
    raise_exception(decision, refund, "refund_paid_after_failure",
                    "The provider paid a refund that staff had abandoned. Its money is booked, and its units are not.");
    return true;
}

bool order_refund_reported(struct decision *decision, const RefundReport *report) {
    Refund *refund = order_find_refund(decision->order, report->refund_id);
    if (!refund && report->charge)
        refund = add_outside(decision, report);
    if (!refund ||
        (refund->abandoned && report->state != REFUND_REPORT__STATE__FAILED && !revive_abandoned(decision, refund)))
        return false;
    const bool is_pending = refund->status == REFUND__STATUS__PENDING;
    switch (report->state) {
    case REFUND_REPORT__STATE__SUCCEEDED:
        if (is_pending)
            refund_end(decision, refund, REFUND__STATUS__SUCCEEDED, "");
        return refund->status != REFUND__STATUS__FAILED;
    case REFUND_REPORT__STATE__FAILED:
        if (is_pending)
            refund_end(decision, refund, REFUND__STATUS__FAILED, report->reason);
        return refund->status == REFUND__STATUS__FAILED || refund->confirmed;
    case REFUND_REPORT__STATE__BOUNCED:
    case REFUND_REPORT__STATE__SETTLED_BY_HAND:
        if (is_pending || refund->status == REFUND__STATUS__SUCCEEDED)
            refund_end(decision, refund, REFUND__STATUS__BOUNCED, report->reason);
        if (refund->status == REFUND__STATUS__BOUNCED && report->state == REFUND_REPORT__STATE__SETTLED_BY_HAND)
            settle_by_hand(decision, refund);
        return refund->status == REFUND__STATUS__BOUNCED;
    default:
        return false;
    }
}
