/* Staff's remedies for an order that is stuck. They rest on every receiver taking a repeat without harm. */
#include "services/order/rules/rules.h"

#include <string.h>

static bool names_attempt(const ReviewPayments *review, const Payment *attempt) {
    for (size_t i = 0; i < review->n_payment_ids; i++)
        if (strcmp(review->payment_ids[i], attempt->id) == 0)
            return true;
    return false;
}

/* What was lost may be a report on its way here. Any attempt can have a late charge, and a refund can bounce. */
static void review_payments(struct decision *decision, bool ask_provider) {
    const Order *order = decision->order;
    ReviewPayments *review =
        PB_NEW(decision->arena, ReviewPayments, .order_id = order->id, .ask_provider = ask_provider);
    EACH_IN (attempt, order, payments)
        if (!names_attempt(review, attempt))
            PB_ADD(decision->arena, review, payment_ids, attempt->id);
    EACH_IN (refund, order, refunds)
        if (refund->status == REFUND__STATUS__PENDING || refund->status == REFUND__STATUS__SUCCEEDED ||
            refund->abandoned)
            PB_ADD(decision->arena, review, refund_ids, refund->id);
    if (review->n_payment_ids > 0)
        decision_send(decision, review);
}

void order_recheck(struct decision *decision) {
    review_payments(decision, true);
}

/* The request for a hold is not among them: a repeat could be granted what was refused, and the deadline ends it. */
void order_redrive(struct decision *decision) {
    const Order *order = decision->order;
    if (order->paid_at || order_has_ended_unpaid(order))
        decision_settle_stock(decision, order->paid_at != 0);
    decision->not_to_overtake = NULL; /* repeats would crowd out the buyer's real settlements */
    decision->repeats_status = true;
    order_set_timer(decision);
    order_resend_attempts(decision);
    order_resend_refunds(decision);
    review_payments(decision, false);
    order_reject_if_overdue(decision);
    order_catch_up(decision);
}

Problem *order_force_close(struct decision *decision) {
    if (order_has_ended_unpaid(decision->order))
        order_redrive(decision);
    else if (decision->order->status == ORDER__STATUS__RESERVING)
        order_reject_now(decision);
    else
        return order_cancel(decision, CANCELLATION__REASON__OPERATOR, true);
    return NULL;
}
