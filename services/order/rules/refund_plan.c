/* Works out a refund's units and amount. */
#include "common/domain/lines.h"
#include "common/domain/money.h"
#include "common/domain/problem.h"
#include "services/order/rules/rules.h"
#include <inttypes.h>

static Problem *add_units(struct arena *arena, const struct refund_plan *plan, const Units *asked) {
    const Order *order = plan->order;
    Line *line = lines_find(order->lines, order->n_lines, asked->sku);
    if (!line)
        return no_such_line(arena, asked->sku);
    const struct refunded earlier = units_refunded(order, line);
    Units *units = PB_NEW(arena, Units, .sku = line->sku, .quantity = asked->quantity);
    Problem *problem = asked->quantity < 1 || asked->quantity > line->quantity - earlier.quantity
                           ? PROBLEM(arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " of %s are left to refund.",
                                     line->quantity - earlier.quantity, line->sku)
                           : units_take_from_line(arena, order, line, units, asked->origin);
    if (problem) {
        problem->sku = line->sku;
        return problem;
    }
    units_price(units, line, &earlier);
    PB_ADD(arena, plan->refund, lines, units);
    line_count_goods(order, line);
    return NULL;
}

static void add_remaining_units(struct arena *arena, const struct refund_plan *plan) {
    EACH_IN (line, plan->order, lines) {
        const int64_t left = line->quantity - units_refunded(plan->order, line).quantity;
        if (left > 0)
            add_units(arena, plan, PB_NEW(arena, Units, .sku = line->sku, .quantity = left));
    }
}

static bool is_shipping_refunded(const Order *order) {
    EACH_IN (refund, order, refunds)
        if (refund_stands(refund) && refund->covers_shipping)
            return true;
    return false;
}

static RefundPreview *add_up(struct arena *arena, const Order *order, const Refund *refund) {
    RefundPreview *sum = PB_NEW(arena, RefundPreview, .currency = order->currency, .refundable = order->refundable);
    if (refund->covers_shipping) {
        sum->shipping_fee = order->shipping_fee;
        sum->tax = order->shipping_tax;
        sum->included_tax = order->shipping_included_tax;
    }
    EACH_IN (units, refund, lines) {
        PB_ADD(arena, sum, lines,
               PB_NEW(arena, PreviewedLine, .sku = units->sku, .quantity = units->quantity,
                      .cancelled = units->quantity - units->returned, .returned = units->returned,
                      .amount = units->share + units->tax, .tax = units->tax, .included_tax = units->included_tax));
        sum->goods += units->share;
        sum->tax += units->tax;
        sum->included_tax += units->included_tax;
    }
    sum->amount = sum->goods + sum->shipping_fee + sum->tax;
    return sum;
}

/* If less goes back than the parts cost, each part shrinks alike. */
static void set_amount(const struct refund_plan *plan, int64_t amount) {
    RefundPreview *preview = plan->preview;
    const int64_t cost = preview->amount, covered = MIN(amount, cost);
    plan->refund->shipping_fee = money_share(preview->shipping_fee, covered, cost);
    plan->refund->tax = money_share(preview->tax, covered, cost);
    plan->refund->included_tax = money_share(preview->included_tax, covered, cost);
    plan->refund->amount = preview->amount = amount;
    preview->adjustment = amount - cost;
}

static Problem *with_amount(Problem *problem, int64_t amount) {
    problem->amount = amount;
    return problem;
}

static Problem *check_amount(struct arena *arena, const Order *order, const IssueRefund *request,
                             const Refund *refund) {
    if (refund->amount > order->refundable)
        return with_amount(
            PROBLEM(arena, REFUND_EXCEEDS_PAYMENT, "Only %" PRId64 " is left to refund.", order->refundable),
            order->refundable);
    if (refund->amount > MAX(order->refundable - order_disputed_amount(order), 0))
        return PROBLEM(arena, DISPUTED, "That money is disputed, so the buyer would get it twice.");
    if (!refund->n_lines && request->restock && refund->amount < order->refundable)
        return problem_in_field(arena, "lines", "must say what to restock when only part is refunded");
    if (refund->amount == 0 && !refund->n_lines)
        return request->shipping ? PROBLEM(arena, REFUND_EXCEEDS_PAYMENT, "Nothing is left of the shipping fee.")
                                 : problem_in_field(arena, "amount", "must be at least 1 unless lines are named");
    if (request->expectation_case != ISSUE_REFUND__EXPECTATION__NOT_SET && request->expected_amount != refund->amount)
        return with_amount(PROBLEM(arena, AMOUNT_CHANGED, "The refund comes to %" PRId64 ", not to %" PRId64 ".",
                                   refund->amount, request->expected_amount),
                           refund->amount);
    return NULL;
}

Problem *refund_plan_make(struct arena *arena, const Order *order, const IssueRefund *request,
                          struct refund_plan *plan) {
    const bool names_amount = request->sum_case == ISSUE_REFUND__SUM_AMOUNT;
    const bool names_parts = request->n_lines || request->shipping;
    const bool is_everything = !names_parts && (!names_amount || request->amount == order->refundable);
    if (order_is_all_promised(order) && !request->n_lines) /* units may be left, to be refunded for nothing */
        return PROBLEM(arena, REFUND_EXCEEDS_PAYMENT, "Nothing is left to refund.");

    Refund *refund = PB_NEW(arena, Refund, .status = REFUND__STATUS__PENDING, .restock = request->restock,
                            .covers_shipping = (is_everything || request->shipping) && !is_shipping_refunded(order));
    *plan = (struct refund_plan){PB_UNPACK(arena, Order, pb_pack(arena, order)), refund};
    PB_ADD(arena, plan->order, refunds, refund);
    EACH_IN (asked, request, lines) {
        Problem *problem = add_units(arena, plan, asked);
        if (problem)
            return problem;
    }
    if (is_everything)
        add_remaining_units(arena, plan);

    plan->preview = add_up(arena, order, refund);
    const int64_t not_owed = order->refundable - order->refund_owed;
    if (is_everything)
        set_amount(plan, order->refundable);
    else if (names_amount)
        set_amount(plan, request->amount + (refund->covers_shipping ? order->shipping_fee + order->shipping_tax : 0));
    else
        set_amount(plan, MIN(plan->preview->amount, not_owed));
    refund->resends = names_parts ? MAX(refund->amount - not_owed, 0) : MIN(refund->amount, order->refund_owed);
    return check_amount(arena, order, request, refund);
}
