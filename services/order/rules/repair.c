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
static void review_payments(struct step *step, bool ask_provider) {
    const Order *order = step->order;
    ReviewPayments *review = PB_NEW(step->arena, ReviewPayments, .order_id = order->id, .ask_provider = ask_provider);
    EACH_IN (attempt, order, payments)
        if (!names_attempt(review, attempt))
            PB_ADD(step->arena, review, payment_ids, attempt->id);
    EACH_IN (refund, order, refunds)
        if (refund->status == REFUND__STATUS__PENDING || refund->status == REFUND__STATUS__SUCCEEDED)
            PB_ADD(step->arena, review, refund_ids, refund->id);
    if (review->n_payment_ids > 0)
        step_send(step, review);
}

void order_recheck(struct step *step) {
    review_payments(step, true);
}

static bool has_ended_unpaid(const Order *order) {
    return order->status == ORDER__STATUS__CANCELLED || order->status == ORDER__STATUS__REJECTED;
}

/* The request for a hold is not among them: a repeat could be granted what was refused, and the deadline ends it. */
void order_redrive(struct step *step) {
    const Order *order = step->order;
    if (order->paid_at || has_ended_unpaid(order))
        step_settle_stock(step, order->paid_at != 0);
    step->not_to_overtake = NULL; /* repeats would crowd out the buyer's real news */
    step->repeats_status = true;
    order_set_timer(step);
    order_resend_attempts(step);
    order_resend_refunds(step);
    review_payments(step, false);
    order_reject_if_overdue(step);
    order_catch_up(step);
}

Problem *order_force_close(struct step *step) {
    if (has_ended_unpaid(step->order))
        order_redrive(step);
    else if (step->order->status == ORDER__STATUS__RESERVING)
        order_reject_now(step);
    else
        return order_cancel(step, CANCELLATION__REASON__OPERATOR, true);
    return NULL;
}
