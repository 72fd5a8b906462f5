#include "common/domain/lines.h"
#include "services/order/rules/rules.h"
#include "services/order/rules/shares.h"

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
static void review_status(struct step *step) {
    const Order *order = step->order;
    const bool is_wanted = is_all_promised(order) || order->refund_request;
    if (is_wanted && step_allows(step, ON_REFUND))
        step_move(step, ON_REFUND);
    if (order->status != ORDER__STATUS__REFUNDING)
        return;
    if (is_all_promised(order) && !has_pending_refund(order)) {
        step_move(step, ON_ALL_RETURNED);
    } else if (!is_wanted) {
        step_move(step, ON_RESUME);
        order_set_timer(step);
    }
}

Problem *order_ask_refund(struct step *step, const AskRefund *request) {
    Order *order = step->order;
    if (order->status == ORDER__STATUS__REFUNDING || order->status == ORDER__STATUS__REFUNDED)
        return NULL;
    if (!step_allows(step, ON_REFUND))
        return step_forbids(step, "refunded");
    order->refund_request = PB_NEW(step->arena, RefundRequest, .reason = request->reason, .requested_at = step->now);
    order->refund_was_denied = false;
    step_emit(step, "order.refund_requested");
    review_status(step);
    return NULL;
}

Problem *order_deny_refund(struct step *step) {
    Order *order = step->order;
    if (order->refund_request) {
        order->refund_request = NULL;
        order->refund_was_denied = true;
        step_touch(step);
        step_emit(step, "order.refund_denied");
        review_status(step);
    }
    return order->refund_was_denied ? NULL : PROBLEM(step->arena, ILLEGAL_TRANSITION, "The buyer has no open request.");
}

static void send_refund(struct step *step, const Refund *refund, const Payment *charge) {
    step_send(step,
              PB_NEW(step->arena, SendRefund, .refund_id = refund->id, .order_id = step->order->id,
                     .payment_id = charge->id, .provider = charge->provider, .reference = charge->reference,
                     .amount = refund->amount, .currency = step->order->currency, .automatic = refund->automatic));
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

void order_resend_refunds(struct step *step) {
    EACH_IN (refund, step->order, refunds)
        EACH_IN (charge, step->order, payments)
            if (refund->status == REFUND__STATUS__PENDING && is_refund_of(step->arena, refund, charge))
                send_refund(step, refund, charge);
}

void order_return_charge(struct step *step, const Payment *charge) {
    Refund *refund =
        PB_NEW(step->arena, Refund, .id = automatic_refund_id(step->arena, charge), .payment_id = charge->id,
               .status = REFUND__STATUS__PENDING, .amount = charge->amount, .automatic = true,
               .reason = step->order->paid_at ? "duplicate_payment" : "late_payment", .created_at = step->now);
    PB_ADD(step->arena, step->order, refunds, refund);
    send_refund(step, refund, charge);
}

/* Units go back on sale only once the money has gone: a refund that fails leaves the order owning them. */
static void restock(struct step *step, const Refund *refund) {
    const Order *order = step->order;
    if (!refund->restock || !refund->n_lines)
        return;
    EACH_IN (units, refund, lines)
        lines_find(order->lines, order->n_lines, units->sku)->restocked += units->quantity;
    step_settle_stock(step, true);
}

static void end_refund(struct step *step, Refund *refund, Refund__Status status) {
    const Refund__Status before = refund->status;
    refund->status = status;
    refund->ended_at = step->now;
    step_touch(step);
    if (refund->automatic) {
        if (status == REFUND__STATUS__SUCCEEDED)
            step_emit(step, "order.payment_returned");
        return;
    }
    if (before == REFUND__STATUS__SUCCEEDED)
        step->order->refunded_total -= refund->amount;
    if (status == REFUND__STATUS__SUCCEEDED)
        step->order->refunded_total += refund->amount;
    if (before == REFUND__STATUS__PENDING && status != REFUND__STATUS__FAILED) /* a bounce implies a success */
        restock(step, refund);
    step_emit(step, status == REFUND__STATUS__SUCCEEDED ? "order.refund_succeeded" : "order.refund_failed");
    review_status(step);
}

static void add_units(const struct step *step, Refund *refund, const Line *line, int64_t quantity) {
    const int64_t share = share_of_units(step->order, line, quantity);
    PB_ADD(step->arena, refund, lines,
           PB_NEW(step->arena, Units, .sku = line->sku, .quantity = quantity, .share = share));
    refund->amount += share;
}

static Problem *add_named_units(const struct step *step, Refund *refund, const IssueRefund *request) {
    const Order *order = step->order;
    EACH_IN (units, request, lines) {
        const Line *line = lines_find(order->lines, order->n_lines, units->sku);
        if (!line)
            return problem_in_field(step->arena, "lines", "name %s, which is not in the order", units->sku);
        const int64_t left = line->quantity - units_refunded(order, line);
        if (units->quantity < 1 || units->quantity > left)
            return PROBLEM(step->arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " of %s are left to refund.", left,
                           line->sku);
        add_units(step, refund, line, units->quantity);
    }
    return NULL;
}

static void add_remaining_units(const struct step *step, Refund *refund) {
    EACH_IN (line, step->order, lines) {
        const int64_t left = line->quantity - units_refunded(step->order, line);
        if (left > 0)
            add_units(step, refund, line, left);
    }
}

/* Works out the refund's units and amount. */
static Problem *measure(const struct step *step, Refund *refund, const IssueRefund *request) {
    const int64_t left = step->order->total - amount_promised(step->order);
    const bool names_amount = request->sum_case == ISSUE_REFUND__SUM_AMOUNT;
    const bool is_everything = !request->n_lines && (!names_amount || request->amount == left);
    if (is_all_promised(step->order))
        return PROBLEM(step->arena, REFUND_EXCEEDS_PAYMENT, "Nothing is left to refund.");
    Problem *problem = add_named_units(step, refund, request);
    if (problem)
        return problem;
    if (is_everything)
        add_remaining_units(step, refund);
    if (is_everything || names_amount)
        refund->amount = is_everything ? left : request->amount;
    if (refund->amount > left)
        return PROBLEM(step->arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " is left to refund.", left);
    if (!is_everything && !request->n_lines && request->restock)
        return problem_in_field(step->arena, "lines", "must say what to restock when only part is refunded");
    if (refund->amount < 0 || (refund->amount == 0 && !refund->n_lines))
        return problem_in_field(step->arena, "amount", "must be at least 1 unless lines are named");
    return step_check_size(step);
}

static const Payment *kept_charge(const Order *order) {
    EACH_IN (payment, order, payments)
        if (payment->pays_order)
            return payment;
    return NULL;
}

Problem *order_issue_refund(struct step *step, const IssueRefund *request, Refund **refund) {
    Order *order = step->order;
    EACH_IN (earlier, order, refunds) {
        if (!earlier->automatic && bytes_equal(earlier->key_digest, request->key_digest)) {
            *refund = earlier;
            return earlier->fingerprint == request->fingerprint ? NULL : problem_key_reused(step->arena);
        }
    }
    if (!order->paid_at)
        return step_forbids(step, "refunded");
    const Payment *charge = kept_charge(order);
    *refund = PB_NEW(step->arena, Refund,
                     .id = arena_printf(step->arena, "R%" PRIu64 "_%zu", order->id, order->n_refunds + 1),
                     .payment_id = charge ? charge->id : NULL, .status = REFUND__STATUS__PENDING,
                     .reason = request->reason, .restock = request->restock, .created_at = step->now,
                     .key_digest = request->key_digest, .fingerprint = request->fingerprint);
    Problem *problem = measure(step, *refund, request);
    if (problem)
        return problem;
    PB_ADD(step->arena, order, refunds, *refund);
    order->refund_request = NULL; /* approved, in whole or in part */
    step_touch(step);
    if (charge && (*refund)->amount > 0) {
        send_refund(step, *refund, charge);
        review_status(step);
    } else {
        end_refund(step, *refund, REFUND__STATUS__SUCCEEDED);
    }
    return NULL;
}

bool order_refund_reported(struct step *step, const RefundReport *report) {
    Refund *refund = NULL;
    EACH_IN (each, step->order, refunds)
        if (strcmp(each->id, report->refund_id) == 0)
            refund = each;
    if (!refund)
        return false;
    const bool is_pending = refund->status == REFUND__STATUS__PENDING;
    switch (report->state) {
    case REFUND_REPORT__STATE__SUCCEEDED:
        if (is_pending)
            end_refund(step, refund, REFUND__STATUS__SUCCEEDED);
        return refund->status != REFUND__STATUS__FAILED;
    case REFUND_REPORT__STATE__FAILED:
        if (is_pending)
            end_refund(step, refund, REFUND__STATUS__FAILED);
        return refund->status == REFUND__STATUS__FAILED;
    case REFUND_REPORT__STATE__BOUNCED: /* it keeps its share: a person sends that money, from the operators' queue */
        if (is_pending || refund->status == REFUND__STATUS__SUCCEEDED)
            end_refund(step, refund, REFUND__STATUS__BOUNCED);
        return refund->status == REFUND__STATUS__BOUNCED;
    default:
        return false;
    }
}
