#include "common/domain/lines.h"
#include "services/order/rules/rules.h"

#include <inttypes.h>
#include <string.h>

enum { AUTOMATIC_ID_BYTES = 15 }; /* as hex after one letter, within every provider's 32 characters */

static bool is_all_promised(const Order *order) {
    if (order->total > 0)
        return amount_promised(order) == order->total;
    EACH_IN (line, order, lines) /* a free order has only its units to give back */
        if (units_refunded(order, line) < line->quantity)
            return false;
    return true;
}

static bool has_pending_refund(const Order *order) {
    EACH_IN (refund, order, refunds)
        if (!refund->automatic && refund->status == REFUND__STATUS__PENDING)
            return true;
    return false;
}

/* An order is refunding while the buyer waits for a decision, or while all that is left is on its way back. */
static void review_status(struct decision *decision) {
    const Order *order = decision->order;
    const bool is_wanted = is_all_promised(order) || order->refund_request;
    if (is_wanted && decision_allows(decision, ON_REFUND))
        decision_change_status(decision, ON_REFUND);
    if (order->status != ORDER__STATUS__REFUNDING)
        return;
    if (is_all_promised(order) && !has_pending_refund(order)) {
        decision_change_status(decision, ON_ALL_RETURNED);
    } else if (!is_wanted) {
        decision_change_status(decision, ON_RESUME);
        order_set_timer(decision);
    }
}

Problem *order_ask_refund(struct decision *decision, const AskRefund *request) {
    Order *order = decision->order;
    if (order->status == ORDER__STATUS__REFUNDING || order->status == ORDER__STATUS__REFUNDED)
        return NULL;
    if (!decision_allows(decision, ON_REFUND))
        return decision_forbids(decision, "refunded");
    order->refund_request =
        PB_NEW(decision->arena, RefundRequest, .reason = request->reason, .requested_at = decision->now);
    order->refund_was_denied = false;
    decision_emit(decision, "order.refund_requested");
    review_status(decision);
    return NULL;
}

Problem *order_deny_refund(struct decision *decision) {
    Order *order = decision->order;
    if (order->refund_request) {
        order->refund_request = NULL;
        order->refund_was_denied = true;
        decision_touch(decision);
        decision_emit(decision, "order.refund_denied");
        review_status(decision);
    }
    return order->refund_was_denied ? NULL
                                    : PROBLEM(decision->arena, ILLEGAL_TRANSITION, "The buyer has no open request.");
}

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

/* Units go back on sale only once the money has gone: a refund that fails leaves the order owning them. */
static void restock(struct decision *decision, const Refund *refund) {
    const Order *order = decision->order;
    if (!refund->restock || !refund->n_lines)
        return;
    EACH_IN (units, refund, lines)
        lines_find(order->lines, order->n_lines, units->sku)->restocked += units->quantity;
    decision_settle_stock(decision, true);
}

static void end_refund(struct decision *decision, Refund *refund, Refund__Status status) {
    const Refund__Status before = refund->status;
    refund->status = status;
    refund->ended_at = decision->now;
    decision_touch(decision);
    if (refund->automatic) {
        if (status == REFUND__STATUS__SUCCEEDED)
            decision_emit(decision, "order.payment_returned");
        return;
    }
    if (before == REFUND__STATUS__SUCCEEDED)
        decision->order->refunded_total -= refund->amount;
    if (status == REFUND__STATUS__SUCCEEDED)
        decision->order->refunded_total += refund->amount;
    if (before == REFUND__STATUS__PENDING && status != REFUND__STATUS__FAILED) /* a bounce implies a success */
        restock(decision, refund);
    decision_emit(decision, status == REFUND__STATUS__SUCCEEDED ? "order.refund_succeeded" : "order.refund_failed");
    review_status(decision);
}

static void add_units(const struct decision *decision, Refund *refund, const Line *line, int64_t quantity) {
    const int64_t share = share_of_units(decision->order, line, quantity);
    PB_ADD(decision->arena, refund, lines,
           PB_NEW(decision->arena, Units, .sku = line->sku, .quantity = quantity, .share = share));
    refund->amount += share;
}

static Problem *add_named_units(const struct decision *decision, Refund *refund, const IssueRefund *request) {
    const Order *order = decision->order;
    EACH_IN (units, request, lines) {
        const Line *line = lines_find(order->lines, order->n_lines, units->sku);
        if (!line)
            return problem_in_field(decision->arena, "lines", "name %s, which is not in the order", units->sku);
        const int64_t left = line->quantity - units_refunded(order, line);
        if (units->quantity < 1 || units->quantity > left)
            return PROBLEM(decision->arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " of %s are left to refund.", left,
                           line->sku);
        add_units(decision, refund, line, units->quantity);
    }
    return NULL;
}

static void add_remaining_units(const struct decision *decision, Refund *refund) {
    EACH_IN (line, decision->order, lines) {
        const int64_t left = line->quantity - units_refunded(decision->order, line);
        if (left > 0)
            add_units(decision, refund, line, left);
    }
}

/* Works out the refund's units and amount. */
static Problem *measure(const struct decision *decision, Refund *refund, const IssueRefund *request) {
    const int64_t left = decision->order->total - amount_promised(decision->order);
    const bool names_amount = request->sum_case == ISSUE_REFUND__SUM_AMOUNT;
    const bool is_everything = !request->n_lines && (!names_amount || request->amount == left);
    if (is_all_promised(decision->order))
        return PROBLEM(decision->arena, REFUND_EXCEEDS_PAYMENT, "Nothing is left to refund.");
    Problem *problem = add_named_units(decision, refund, request);
    if (problem)
        return problem;
    if (is_everything)
        add_remaining_units(decision, refund);
    if (is_everything || names_amount)
        refund->amount = is_everything ? left : request->amount;
    if (refund->amount > left)
        return PROBLEM(decision->arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " is left to refund.", left);
    if (!is_everything && !request->n_lines && request->restock)
        return problem_in_field(decision->arena, "lines", "must say what to restock when only part is refunded");
    if (refund->amount < 0 || (refund->amount == 0 && !refund->n_lines))
        return problem_in_field(decision->arena, "amount", "must be at least 1 unless lines are named");
    return decision_check_size(decision);
}

static const Payment *kept_charge(const Order *order) {
    EACH_IN (payment, order, payments)
        if (payment->pays_order)
            return payment;
    return NULL;
}

Problem *order_issue_refund(struct decision *decision, const IssueRefund *request, Refund **refund) {
    Order *order = decision->order;
    EACH_IN (earlier, order, refunds) {
        if (!earlier->automatic && bytes_equal(earlier->key_digest, request->key_digest)) {
            *refund = earlier;
            return earlier->fingerprint == request->fingerprint ? NULL : problem_key_reused(decision->arena);
        }
    }
    if (!order->paid_at)
        return decision_forbids(decision, "refunded");
    const Payment *charge = kept_charge(order);
    *refund = PB_NEW(decision->arena, Refund,
                     .id = arena_printf(decision->arena, "R%" PRIu64 "_%zu", order->id, order->n_refunds + 1),
                     .payment_id = charge ? charge->id : NULL, .status = REFUND__STATUS__PENDING,
                     .reason = request->reason, .restock = request->restock, .created_at = decision->now,
                     .key_digest = request->key_digest, .fingerprint = request->fingerprint);
    Problem *problem = measure(decision, *refund, request);
    if (problem)
        return problem;
    PB_ADD(decision->arena, order, refunds, *refund);
    order->refund_request = NULL; /* approved, in whole or in part */
    decision_touch(decision);
    if (charge && (*refund)->amount > 0) {
        send_refund(decision, *refund, charge);
        review_status(decision);
    } else {
        end_refund(decision, *refund, REFUND__STATUS__SUCCEEDED);
    }
    return NULL;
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
            end_refund(decision, refund, REFUND__STATUS__SUCCEEDED);
        return refund->status != REFUND__STATUS__FAILED;
    case REFUND_REPORT__STATE__FAILED:
        if (is_pending)
            end_refund(decision, refund, REFUND__STATUS__FAILED);
        return refund->status == REFUND__STATUS__FAILED;
    case REFUND_REPORT__STATE__BOUNCED: /* it keeps its share: a person sends that money, from the operators' queue */
        if (is_pending || refund->status == REFUND__STATUS__SUCCEEDED)
            end_refund(decision, refund, REFUND__STATUS__BOUNCED);
        return refund->status == REFUND__STATUS__BOUNCED;
    default:
        return false;
    }
}
