/* What follows from a paid order's goods and money together. */
#include "common/domain/postal_address.h"
#include "services/order/rules/rules.h"

bool order_has_ended_unpaid(const Order *order) {
    return order->status == ORDER__STATUS__CANCELLED || order->status == ORDER__STATUS__REJECTED;
}

void order_recount(Order *order) {
    int64_t promised = 0, owed = 0;
    EACH_IN (line, order, lines)
        line_count_goods(order, line);
    EACH_IN (refund, order, refunds) {
        if (refund_stands(refund)) {
            promised += refund->amount - refund->freed;
            owed += refund->freed - refund->resends;
        }
    }
    order->refundable = order->paid_at ? MAX(order->total - promised, 0) : 0;
    order->refund_owed = CLAMP(owed, 0, order->refundable);
}

void order_bring_up_to_date(struct arena *arena, Order *order) {
    if (order->accepted_at && !order->has_line_amounts) { /* 1.0.0 accepted it */
        order_spread_amounts(order);
        if (order->placed_by == ORDER__PLACER__STAFF && !order->n_fixed_shipping_address)
            order->fixed_shipping_address =
                address_given_parts(arena, order->shipping_address, &order->n_fixed_shipping_address);
    }
    EACH_IN (payment, order, payments)
        payment->currency = *payment->currency ? payment->currency : order->currency;
    order_recount(order);
}

bool order_is_all_promised(const Order *order) {
    if (order->total > 0)
        return order->refundable == 0;
    EACH_IN (line, order, lines) /* a free order has only its units to give back */
        if (units_refunded(order, line).quantity < line->quantity)
            return false;
    return true;
}

static bool has_pending_refund(const Order *order) {
    EACH_IN (refund, order, refunds)
        if (!refund->automatic && refund->status == REFUND__STATUS__PENDING)
            return true;
    return false;
}

/* An order is refunding while the buyer waits for a decision on all of it, or while all of its money is due back. */
static void review_money(struct decision *decision) {
    const Order *order = decision->order;
    const bool is_all_promised = order_is_all_promised(order);
    const bool is_wanted = is_all_promised || (order->refund_owed > 0 && order->refund_owed == order->refundable) ||
                           (order->refund_request && !order->refund_request->n_lines);
    if (!is_all_promised && decision_allows(decision, ON_BOUNCE))
        decision_change_status(decision, ON_BOUNCE);
    if (is_wanted && decision_allows(decision, ON_REFUND))
        decision_change_status(decision, ON_REFUND);
    if (order->status != ORDER__STATUS__REFUNDING)
        return;
    if (is_all_promised && !has_pending_refund(order)) {
        if (order->refund_request && !order->refund_request->n_lines) /* answered at the provider */
            decision->order->refund_request = NULL;
        decision_change_status(decision, ON_ALL_RETURNED);
    } else if (!is_wanted) {
        decision_change_status(decision, ON_RESUME);
        order_set_timer(decision);
    }
}

/* An order with nothing left to send completes in time, whether or not a parcel has left. */
static void review_goods(struct decision *decision) {
    Order *order = decision->order;
    if (!decision_allows(decision, ON_ALL_CANCELLED) || order_has_unsent_units(order))
        return;
    if (!order->n_shipments && (order->completes_at || has_pending_refund(order)))
        return;
    order->completes_at = decision->now + decision->policy->complete_after;
    decision_touch(decision);
    if (order->n_shipments)
        decision_change_status(decision, ON_ALL_SHIPPED);
    order_set_timer(decision);
}

void order_review_status(struct decision *decision) {
    order_recount(decision->order);
    review_money(decision);
    review_goods(decision);
}
