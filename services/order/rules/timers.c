/* A timer only wakes an order. What is due is read from the order, so a stale or repeated timer does nothing. */
#include "services/order/rules/rules.h"

/* 0 if the status has no deadline. */
static int64_t deadline_of(const Order *order) {
    switch (order->status) {
    case ORDER__STATUS__PENDING_PAYMENT:
    case ORDER__STATUS__PAYING:
        return order->cancellation ? order->cancellation->give_up_at : order->expires_at;
    case ORDER__STATUS__SHIPPED:
        return order->completes_at;
    default:
        return 0;
    }
}

void order_set_timer(struct step *step) {
    if (deadline_of(step->order))
        step_set_timer(step, deadline_of(step->order));
}

void order_catch_up(struct step *step) {
    const Order *order = step->order;
    if (!deadline_of(order) || step->now < deadline_of(order))
        return;
    step->cause = (struct cause){.source = "timer"};
    if (order->status == ORDER__STATUS__SHIPPED)
        step_move(step, ON_COMPLETE);
    else if (order->cancellation)
        order_become_cancelled(step, ON_GIVE_UP);
    else
        order_cancel(step, CANCELLATION__REASON__TIMEOUT, false);
}

void order_timer_due(struct step *step, int64_t due_at) {
    const int64_t deadline = deadline_of(step->order);
    if (step->now < deadline && deadline <= due_at) /* the timeout database's clock is ahead of ours */
        step_set_timer(step, due_at + (deadline - step->now));
    else
        order_catch_up(step);
}
